#include "config.h"

#include "environment/skerry-environment.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"
#include "environment/services/skerry-sidecars.h"

#define MAX_TEXT_KIB 64

/* In the order of SkerryTechnologyKind. */
static const char *const technology_members[] = { "runtimes", "tools", "services" };

static GHashTable *
versions_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryEnvironment *
skerry_environment_new (void)
{
  SkerryEnvironment *self = g_new (SkerryEnvironment, 1);

  *self = (SkerryEnvironment){
    .base_image = g_strdup (SKERRY_DEFAULT_BASE_IMAGE),
    .technologies = g_new0 (char *, 1),
    .versions = versions_new (),
    .sidecars = skerry_sidecar_list_new (),
    .packages = g_new0 (char *, 1),
    .custom_commands = g_strdup (""),
    .setup = g_strdup (""),
    .check = g_strdup (""),
    .start = g_strdup (""),
  };
  skerry_environment_check_technologies (self, NULL);
  return self;
}

SkerryEnvironment *
skerry_environment_copy (const SkerryEnvironment *self)
{
  SkerryEnvironment *copy = g_new (SkerryEnvironment, 1);
  GHashTableIter iter;
  gpointer id, version;

  *copy = (SkerryEnvironment){
    .base_image = g_strdup (self->base_image),
    .devcontainer = skerry_devcontainer_copy (self->devcontainer),
    .technologies = g_strdupv (self->technologies),
    .versions = versions_new (),
    .sidecars = skerry_sidecar_list_copy (self->sidecars),
    .packages = g_strdupv (self->packages),
    .custom_commands = g_strdup (self->custom_commands),
    .setup = g_strdup (self->setup),
    .check = g_strdup (self->check),
    .start = g_strdup (self->start),
  };
  for (g_hash_table_iter_init (&iter, self->versions); g_hash_table_iter_next (&iter, &id, &version);)
    g_hash_table_insert (copy->versions, g_strdup (id), g_strdup (version));
  return copy;
}

void
skerry_environment_free (SkerryEnvironment *self)
{
  g_free (self->base_image);
  skerry_devcontainer_free (self->devcontainer);
  g_strfreev (self->technologies);
  g_hash_table_unref (self->versions);
  g_ptr_array_unref (self->sidecars);
  g_strfreev (self->packages);
  g_free (self->custom_commands);
  g_free (self->setup);
  g_free (self->check);
  g_free (self->start);
  g_free (self);
}

char *
skerry_environment_dup_base (const SkerryEnvironment *self)
{
  return self->devcontainer != NULL ? skerry_devcontainer_dup_image_name (self->devcontainer, self->base_image)
                                    : g_strdup (self->base_image);
}

gboolean
skerry_environment_has_technology (const SkerryEnvironment *self, const char *id)
{
  return g_strv_contains ((const char *const *) self->technologies, id);
}

void
skerry_environment_set_technology (SkerryEnvironment *self, const char *id, gboolean wanted)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  /* In the catalog's order, so that the same choices make the same Dockerfile. */
  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (row->always || (g_str_equal (row->id, id) ? wanted : skerry_environment_has_technology (self, row->id)))
      g_strv_builder_add (ids, row->id);

  g_strfreev (self->technologies);
  self->technologies = g_strv_builder_end (ids);
}

gboolean
skerry_environment_check_base_image (SkerryEnvironment *self, GError **error)
{
  if (*g_strstrip (self->base_image) == '\0')
    skerry_take_string (&self->base_image, g_strdup (SKERRY_DEFAULT_BASE_IMAGE));
  return skerry_is_image_name (self->base_image) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The base image must be an image’s name, such as %s."),
                      SKERRY_DEFAULT_BASE_IMAGE);
}

gboolean
skerry_environment_check_devcontainer (SkerryEnvironment *self, GError **error)
{
  return self->devcontainer == NULL || !g_path_is_absolute (g_strstrip (self->devcontainer->path)) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("Give the dev container’s path inside the project, such as .devcontainer/devcontainer.json."));
}

static gboolean
check_known (const char *id, GError **error)
{
  return skerry_catalog_find (id) != NULL ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a runtime, tool or service that Skerry knows."), id);
}

gboolean
skerry_environment_check_technologies (SkerryEnvironment *self, GError **error)
{
  for (char **id = self->technologies; *id != NULL; id++)
    {
      skerry_take_string (id, g_ascii_strdown (g_strstrip (*id), -1));
      if (!check_known (*id, error))
        return FALSE;
    }
  skerry_environment_set_technology (self, "", FALSE);
  return skerry_sidecars_check (self, error);
}

/* A version goes into a Dockerfile and an image's tag, so it has no character that either would read. */
gboolean
skerry_environment_check_versions (SkerryEnvironment *self, GError **error)
{
  g_autoptr (GHashTable) tidied = versions_new ();
  GHashTableIter iter;
  gpointer typed_id, typed;

  for (g_hash_table_iter_init (&iter, self->versions); g_hash_table_iter_next (&iter, &typed_id, &typed);)
    {
      g_autofree char *id = g_strstrip (g_ascii_strdown (typed_id, -1));
      const char *version = g_strstrip (typed);

      if (!check_known (id, error))
        return FALSE;
      if (*version == '\0' || !skerry_environment_has_technology (self, id))
        continue;
      version += g_ascii_tolower (*version) == 'v';
      if (!g_regex_match_simple ("^[0-9][0-9A-Za-z._-]{0,31}$", version, G_REGEX_DOLLAR_ENDONLY, 0))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("“%s” is not a version of %s. Give a number, such as 3.12."), (char *) typed,
                            skerry_catalog_find (id)->title);
      g_hash_table_insert (tidied, g_steal_pointer (&id), g_strdup (version));
    }
  g_hash_table_unref (self->versions);
  self->versions = g_steal_pointer (&tidied);
  return TRUE;
}

gboolean
skerry_environment_check_packages (SkerryEnvironment *self, GError **error)
{
  return skerry_tidy_words (&self->packages, skerry_parse_package, error);
}

gboolean
skerry_environment_check_custom_commands (SkerryEnvironment *self, GError **error)
{
  if (strlen (g_strstrip (self->custom_commands)) > MAX_TEXT_KIB * 1024)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The custom commands are longer than %d KiB."), MAX_TEXT_KIB);
  return !g_str_has_suffix (self->custom_commands, "\\") ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The last command ends with “\\”, but no line follows."));
}

/* A shell would take the carriage return of a pasted line as part of its last word. */
static gboolean
check_command (char **command, GError **error)
{
  GString *text = g_string_new (g_strstrip (*command));

  g_string_replace (text, "\r\n", "\n", 0);
  skerry_take_string (command, g_string_free (text, FALSE));
  return strlen (*command) <= MAX_TEXT_KIB * 1024 ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The command is longer than %d KiB."), MAX_TEXT_KIB);
}

gboolean
skerry_environment_check_setup (SkerryEnvironment *self, GError **error)
{
  return check_command (&self->setup, error);
}

gboolean
skerry_environment_check_check (SkerryEnvironment *self, GError **error)
{
  return check_command (&self->check, error);
}

gboolean
skerry_environment_check_start (SkerryEnvironment *self, GError **error)
{
  return check_command (&self->start, error);
}

static JsonNode *
technologies_node (const SkerryEnvironment *self, SkerryTechnologyKind kind)
{
  JsonArray *ids = json_array_new ();

  for (char **id = self->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id) != NULL && skerry_catalog_find (*id)->kind == kind)
      json_array_add_string_element (ids, *id);
  for (guint i = 0; kind == SKERRY_TECHNOLOGY_SERVICE && i < self->sidecars->len; i++)
    json_array_add_object_element (ids, skerry_sidecar_to_json (self->sidecars->pdata[i]));
  return skerry_json_array (ids);
}

void
skerry_environment_write (const SkerryEnvironment *self, JsonObject *object)
{
  json_object_set_string_member (object, "image", self->base_image);
  if (self->devcontainer != NULL)
    json_object_set_object_member (object, "devcontainer", skerry_devcontainer_to_json (self->devcontainer));
  for (SkerryTechnologyKind kind = 0; kind < G_N_ELEMENTS (technology_members); kind++)
    json_object_set_member (object, technology_members[kind], technologies_node (self, kind));
  json_object_set_member (object, "versions", skerry_json_table (self->versions));
  json_object_set_member (object, "packages", skerry_json_strv ((const char *const *) self->packages));
  json_object_set_string_member (object, "customCommands", self->custom_commands);
  json_object_set_string_member (object, "setup", self->setup);
  json_object_set_string_member (object, "check", self->check);
  json_object_set_string_member (object, "onStart", self->start);
}

static void
read_services (SkerryEnvironment *self, JsonObject *object, GError **first_error)
{
  JsonArray *list = skerry_member_get_array (object, "services", first_error);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  g_strv_builder_addv (ids, (const char **) self->technologies);
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      const char *id = skerry_json_as_string (json_array_get_element (list, i));
      JsonObject *settings = skerry_json_object_at (list, i);
      SkerrySidecar *sidecar =
          settings != NULL ? skerry_sidecar_from_json (settings, *first_error == NULL ? first_error : NULL) : NULL;

      if (id != NULL)
        g_strv_builder_add (ids, id);
      else if (sidecar != NULL)
        g_ptr_array_add (self->sidecars, sidecar);
      else
        skerry_member_complain (first_error, "services", _ ("a list of IDs and objects"));
    }
  g_strfreev (self->technologies);
  self->technologies = g_strv_builder_end (ids);
}

void
skerry_environment_read (SkerryEnvironment *self, JsonObject *object, GError **first_error)
{
  skerry_member_read_string (object, "image", &self->base_image, first_error);
  skerry_devcontainer_read (object, &self->devcontainer, first_error);
  for (SkerryTechnologyKind kind = 0; kind < SKERRY_TECHNOLOGY_SERVICE; kind++)
    skerry_member_append_strings (object, technology_members[kind], &self->technologies, first_error);
  read_services (self, object, first_error);
  skerry_environment_check_technologies (self, NULL);
  skerry_member_read_table (object, "versions", self->versions, first_error);
  skerry_member_append_strings (object, "packages", &self->packages, first_error);
  skerry_member_read_string (object, "customCommands", &self->custom_commands, first_error);
  skerry_member_read_string (object, "setup", &self->setup, first_error);
  skerry_member_read_string (object, "check", &self->check, first_error);
  skerry_member_read_string (object, "onStart", &self->start, first_error);
}
