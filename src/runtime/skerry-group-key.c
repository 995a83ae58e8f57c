#include "runtime/skerry-group-key.h"

#include <string.h>

SkerryGroupKey *
skerry_group_key_new (SkerryGroupKind kind, const char *id)
{
  SkerryGroupKey *self = g_atomic_rc_box_new0 (SkerryGroupKey);

  self->kind = kind;
  self->id = g_strdup (id);
  return self;
}

SkerryGroupKey *
skerry_group_key_new_for_commands (const char *owner, const char *server, const char *profile, const char *project)
{
  g_autofree char *text = g_strjoin ("\n", owner, server, profile, project, NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree char *id = g_strdup_printf ("run-%.16s", digest);
  SkerryGroupKey *self = skerry_group_key_new (SKERRY_GROUP_COMMANDS, id);

  self->server = g_strdup (server);
  self->profile = g_strdup (profile);
  self->project = g_strdup (project);
  return self;
}

SkerryGroupKey *
skerry_group_key_ref (SkerryGroupKey *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
key_clear (gpointer data)
{
  SkerryGroupKey *self = data;

  g_free (self->id);
  g_free (self->server);
  g_free (self->profile);
  g_free (self->project);
}

void
skerry_group_key_unref (SkerryGroupKey *self)
{
  g_atomic_rc_box_release_full (self, key_clear);
}

char *
skerry_group_dup_volume_name (const char *id, const char *purpose)
{
  return g_strconcat ("skerry-", id, "-", purpose, NULL);
}

gboolean
skerry_group_owns_volume (const char *id, const char *name)
{
  g_autofree char *prefix = skerry_group_dup_volume_name (id, "");

  if (!g_str_has_prefix (name, prefix))
    return FALSE;

  /* Another program may have chosen the IDs "a" and "a-b", so the prefix alone does not tell. */
  const char *purpose = name + strlen (prefix);

  return strchr (purpose, '-') == NULL || g_str_has_prefix (purpose, "dependencies-");
}
