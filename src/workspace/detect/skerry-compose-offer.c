#include "config.h"

#include "workspace/detect/skerry-compose-offer.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "environment/services/skerry-sidecars.h"
#include "workspace/detect/skerry-compose-service.h"
#include "workspace/detect/skerry-compose-sidecar.h"

typedef struct
{
  JsonObject *services;
  GHashTable *needed; /* Names. */
  GHashTable *broken; /* The SkerrySidecar that lack something. */
  GPtrArray *ignored;
} Choice;

static void
ignore (Choice *self, const char *name, const char *why)
{
  g_ptr_array_add (self->ignored, g_strdup_printf ("%s: %s", name, why));
}

/* Compose starts a service that has profiles only when it is asked to. */
static gboolean
starts_by_default (JsonObject *service)
{
  g_auto (GStrv) profiles = skerry_json_dup_strv (service, "profiles");

  return profiles[0] == NULL || g_strv_contains ((const char *const *) profiles, "");
}

static gboolean
is_optional (Choice *self, JsonObject *needs, const char *name)
{
  return g_strcmp0 (skerry_json_get_string (skerry_json_get_object (needs, name), "required"), "false") == 0 &&
         !starts_by_default (skerry_json_get_object (self->services, name));
}

static void
need (Choice *self, const char *name)
{
  JsonObject *service = skerry_json_get_object (self->services, name);

  if (service == NULL || !g_hash_table_add (self->needed, g_strdup (name)))
    return;

  JsonObject *needs = skerry_json_get_object (service, "depends_on");
  g_autoptr (GList) others = skerry_compose_list_names (needs);
  g_auto (GStrv) links = skerry_json_dup_strv (service, "links");

  for (GList *other = others; other != NULL; other = other->next)
    if (!is_optional (self, needs, other->data))
      need (self, other->data);
  for (char **link = links; *link != NULL; link++)
    need (self, g_strdelimit (*link, ":", '\0'));
}

/* Two databases of one kind are told apart by the ports that they publish, so one can listen on that port. */
static gboolean
move_to_published_port (SkerrySidecar *sidecar)
{
  guint16 alias, port;

  if (skerry_sidecar_find_kind (sidecar) == NULL || g_strv_length (sidecar->port_aliases) != 1 ||
      !skerry_sidecar_parse_port_alias (sidecar->port_aliases[0], &alias, &port))
    return FALSE;
  sidecar->port = alias;
  g_clear_pointer (&sidecar->port_aliases[0], g_free);
  return TRUE;
}

static gboolean
fits (GPtrArray *chosen, const SkerrySidecar *sidecar, GError **error)
{
  for (guint i = 0; i < chosen->len; i++)
    if (!skerry_sidecars_check_pair (chosen->pdata[i], sidecar, error))
      return FALSE;
  return TRUE;
}

/* The project's own settings take the place of the catalog's. */
static void
drop_rivals (SkerryEnvironment *environment, const SkerrySidecar *sidecar)
{
  g_autoptr (GPtrArray) all = skerry_sidecars_resolve (environment);

  for (guint i = 0; i < all->len - environment->sidecars->len; i++)
    if (!skerry_sidecars_check_pair (all->pdata[i], sidecar, NULL))
      skerry_environment_set_technology (environment, ((SkerrySidecar *) all->pdata[i])->name, FALSE);
}

static void
choose (Choice *self, SkerrySidecar *sidecar, SkerryEnvironment *environment)
{
  gboolean is_wanted =
      g_hash_table_contains (self->needed, sidecar->name) && !g_hash_table_contains (self->broken, sidecar);
  g_autoptr (GError) error = NULL;

  if (!fits (environment->sidecars, sidecar, NULL) && move_to_published_port (sidecar))
    {
      g_autofree char *why =
          g_strdup_printf (_ ("It listens only on port %u, since services share one address."), sidecar->port);

      ignore (self, sidecar->name, why);
    }
  if (!is_wanted)
    return;
  if (!fits (environment->sidecars, sidecar, &error))
    ignore (self, sidecar->name, error->message);
  else if (environment->sidecars->len >= SKERRY_MAX_SIDECARS)
    {
      g_autofree char *why = g_strdup_printf (_ ("A sandbox can have at most %d services."), SKERRY_MAX_SIDECARS);

      ignore (self, sidecar->name, why);
    }
  else
    {
      drop_rivals (environment, sidecar);
      g_ptr_array_add (environment->sidecars, skerry_sidecar_copy (sidecar));
    }
}

/* Blocks. */
static void
read_service (Choice *self, SkerryComposeFile *file, const char *name, GPtrArray *offered)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  gboolean is_whole = FALSE;
  SkerrySidecar *sidecar = skerry_compose_sidecar_new (file, name, notes, &is_whole);

  for (guint i = 0; i < notes->len; i++)
    ignore (self, name, notes->pdata[i]);
  if (sidecar != NULL)
    g_ptr_array_add (offered, sidecar);
  if (sidecar != NULL && !is_whole)
    g_hash_table_add (self->broken, sidecar);
}

static gboolean
is_database (GPtrArray *offered, const char *name)
{
  const SkerrySidecar *sidecar = skerry_sidecar_list_find (offered, name);

  return sidecar != NULL && skerry_sidecar_find_kind (sidecar) != NULL;
}

/* Those that are needed choose their ports first, and of those the ones that keep their usual port. */
static guint
rank (Choice *self, const SkerrySidecar *sidecar)
{
  return !g_hash_table_contains (self->needed, sidecar->name) ? 2 : sidecar->port_aliases[0] != NULL;
}

SkerryComposeOffer *
skerry_compose_offer_new (SkerryComposeFile *file, const char *own, const char *const *wanted,
                          SkerryEnvironment *environment)
{
  g_autoptr (GHashTable) needed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) broken = g_hash_table_new (NULL, NULL);
  Choice choice = { skerry_compose_file_get_services (file), needed, broken, g_ptr_array_new () };
  g_autoptr (GList) names = json_object_get_members (choice.services);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  SkerryComposeOffer *self = g_new (SkerryComposeOffer, 1);

  self->paths = g_strdupv ((char **) skerry_compose_file_get_paths (file));
  self->services = skerry_sidecar_list_new ();
  for (GList *name = names; name != NULL; name = name->next)
    if (g_strcmp0 (name->data, own) != 0)
      read_service (&choice, file, name->data, self->services);

  for (GList *name = names; name != NULL; name = name->next)
    {
      JsonObject *service = skerry_json_get_object (choice.services, name->data);
      gboolean is_usual = starts_by_default (service) && (own != NULL || is_database (self->services, name->data) ||
                                                          skerry_compose_service_is_own (file, service));

      if (g_strcmp0 (name->data, own) == 0 ||
          (own != NULL && wanted != NULL ? g_strv_contains (wanted, name->data) : is_usual))
        need (&choice, name->data);
    }

  for (guint turn = 0; turn <= 2; turn++)
    for (guint i = 0; i < self->services->len; i++)
      if (rank (&choice, self->services->pdata[i]) == turn)
        g_ptr_array_add (order, self->services->pdata[i]);
  for (guint i = 0; i < order->len; i++)
    choose (&choice, order->pdata[i], environment);

  g_ptr_array_add (choice.ignored, NULL);
  self->ignored = (GStrv) g_ptr_array_free (choice.ignored, FALSE);
  return self;
}

SkerryComposeOffer *
skerry_compose_offer_detect (SkerryProjectFiles *files, SkerryEnvironment *environment)
{
  g_auto (GStrv) paths = skerry_compose_file_find (files);
  g_autoptr (SkerryComposeFile) file =
      paths[0] != NULL ? skerry_compose_file_read (files, (const char *const *) paths) : NULL;

  return file != NULL ? skerry_compose_offer_new (file, NULL, NULL, environment) : NULL;
}

void
skerry_compose_offer_free (SkerryComposeOffer *self)
{
  g_strfreev (self->paths);
  g_ptr_array_unref (self->services);
  g_strfreev (self->ignored);
  g_free (self);
}

JsonObject *
skerry_compose_offer_to_json (const SkerryComposeOffer *self)
{
  JsonArray *services = json_array_new ();

  for (guint i = 0; i < self->services->len; i++)
    json_array_add_object_element (services, skerry_sidecar_to_json (self->services->pdata[i]));
  return skerry_json_new ("paths", skerry_json_strv ((const char *const *) self->paths), "services",
                          skerry_json_array (services), "ignored",
                          skerry_json_strv ((const char *const *) self->ignored), NULL);
}
