#include "config.h"

#include "servers/skerry-server-kind.h"

#include <glib/gi18n.h>

static const SkerryServerKind local = {
  .id = "local",
  .title = N_ ("This Computer"),
  .description = N_ ("Commands and agents run in containers there"),
  .has_containers = TRUE,
};

static const SkerryServerKind addable[] = {
  {
      .id = "docker",
      .title = N_ ("Docker over SSH"),
      .description = N_ ("Commands and agents run in containers there"),
      .is_remote = TRUE,
      .has_containers = TRUE,
  },
  {
      .id = "ssh",
      .title = N_ ("Plain SSH Host"),
      .description = N_ ("Commands run directly in your account there, with no container around them"),
      .is_remote = TRUE,
  },
};

const SkerryServerKind *
skerry_server_kind_get_local (void)
{
  return &local;
}

const SkerryServerKind *
skerry_server_kinds_get_addable (guint *n_kinds)
{
  *n_kinds = G_N_ELEMENTS (addable);
  return addable;
}

const SkerryServerKind *
skerry_server_kind_get_default (void)
{
  return &addable[0];
}

const SkerryServerKind *
skerry_server_kind_find (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (addable); i++)
    if (g_ascii_strcasecmp (id, addable[i].id) == 0)
      return &addable[i];
  return NULL;
}

const char *
skerry_server_kind_get_title (const SkerryServerKind *self)
{
  return _ (self->title);
}

const char *
skerry_server_kind_get_description (const SkerryServerKind *self)
{
  return _ (self->description);
}
