#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-reader.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/devcontainer/skerry-devcontainer-base.h"
#include "workspace/devcontainer/skerry-devcontainer-compose.h"
#include "workspace/devcontainer/skerry-devcontainer-features.h"
#include "workspace/devcontainer/skerry-devcontainer-folders.h"
#include "workspace/devcontainer/skerry-devcontainer-settings.h"

#define MAX_ENTRIES 256
#define MAX_DESCRIPTION_KIB 128

void
skerry_devcontainer_reading_free (SkerryDevcontainerReading *self)
{
  skerry_devcontainer_free (self->description);
  skerry_devcontainer_snapshot_free (self->snapshot);
  g_clear_pointer (&self->compose, skerry_compose_file_free);
  g_free (self->service);
  g_strfreev (self->run_services);
  g_free (self);
}

GStrv
skerry_devcontainer_find (SkerryProjectFiles *files)
{
  static const char *const usual[] = { ".devcontainer/devcontainer.json", ".devcontainer.json" };
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  gboolean has_folder = skerry_project_files_has (files, ".devcontainer");

  for (gsize i = has_folder ? 0 : 1; i < G_N_ELEMENTS (usual); i++)
    if (skerry_project_files_has (files, usual[i]))
      g_strv_builder_add (paths, usual[i]);
  if (!has_folder)
    return g_strv_builder_end (paths);

  for (const char *const *name = skerry_project_files_list_folders (files, ".devcontainer"); *name != NULL; name++)
    {
      g_autofree char *path = g_build_filename (".devcontainer", *name, "devcontainer.json", NULL);

      if (skerry_project_files_has (files, path))
        g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

static void
note_file (SkerryDevcontainer *description, const char *path, const char *text)
{
  g_hash_table_insert (description->files, g_strdup (path),
                       g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1));
}

/* What the file means stands for it, so that a new comment or an editor's setting is no change. */
static void
take_digests (SkerryDevcontainerConfig *config, const char *dockerfile_path, const char *dockerfile)
{
  SkerryDevcontainer *description = config->description;
  g_autofree char *recipe = skerry_json_print (config->snapshot->recipe);
  g_autoptr (GString) meaning = g_string_new (NULL);

  g_string_printf (meaning, "%s\n%zu %s\n%zu %s\n", recipe, strlen (description->setup), description->setup,
                   strlen (description->start), description->start);
  for (guint i = 0; i < description->ports->len; i++)
    g_string_append_printf (meaning, "%u ", g_array_index (description->ports, guint, i));
  note_file (description, description->path, meaning->str);
  if (dockerfile != NULL)
    {
      note_file (description, dockerfile_path, dockerfile);
      json_object_set_string_member (config->snapshot->recipe, "dockerfile", dockerfile);
    }
  json_object_set_string_member (config->snapshot->recipe, "path", description->path);

  g_autoptr (JsonNode) table = skerry_json_table (description->files);
  g_autofree char *files = json_to_string (table, FALSE);

  skerry_take_string (&description->digest, g_compute_checksum_for_string (G_CHECKSUM_SHA256, files, -1));
}

/* Blocks. */
static void
read_properties (SkerryDevcontainerConfig *config, SkerryDevcontainerReading *reading)
{
  static const char *const known[] = {
    "$schema",
    "name",
    "image",
    "build",
    "dockerFile",
    "context",
    "dockerComposeFile",
    "service",
    "runServices",
    "workspaceFolder",
    "features",
    "overrideFeatureInstallOrder",
    "containerEnv",
    "remoteEnv",
    "onCreateCommand",
    "updateContentCommand",
    "postCreateCommand",
    "postStartCommand",
    "postAttachCommand",
    "forwardPorts",
    "appPort",
    NULL,
  };
  g_autofree char *name = NULL;

  reading->compose = skerry_devcontainer_compose_read (config, &reading->service);
  if (reading->compose != NULL && skerry_json_get_array (config->object, "runServices") != NULL)
    reading->run_services = skerry_json_dup_strv (config->object, "runServices");
  for (char **service = reading->run_services; service != NULL && *service != NULL; service++)
    skerry_devcontainer_use (config->description, "runServices", *service);

  g_autofree char *working_folder = skerry_devcontainer_folders_read (config, &name);

  config->scope.working_folder = working_folder;
  config->scope.working_folder_name = name;

  g_autofree char *dockerfile_path = NULL;
  g_autofree char *dockerfile = skerry_devcontainer_base_read (config, &dockerfile_path);

  skerry_devcontainer_features_read (config);
  config->description->builds_online =
      dockerfile != NULL || skerry_json_get_boolean (config->snapshot->recipe, "featuresNeedNetwork", FALSE);
  skerry_devcontainer_settings_read (config);
  skerry_devcontainer_config_ignore_others (config, "", config->object, known);
  take_digests (config, dockerfile_path, dockerfile);
}

/* The description goes into a container's label, and the window has a row for each entry. */
static gboolean
check_size (const SkerryDevcontainer *description, GError **error)
{
  g_autoptr (JsonObject) object = skerry_devcontainer_to_json (description);
  g_autofree char *text = skerry_json_print (object);

  return (description->used->len + description->ignored->len <= MAX_ENTRIES &&
          strlen (text) <= MAX_DESCRIPTION_KIB * 1024) ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("It has more than %d settings, or they take more than %d KiB."),
                      MAX_ENTRIES, MAX_DESCRIPTION_KIB);
}

/* Blocks. */
static JsonObject *
read_config (SkerryBuildFiles *files, const char *path, GError **error)
{
  g_autofree char *text = skerry_build_files_read_text (files, path, error);
  g_autoptr (JsonNode) node = text != NULL ? skerry_jsonc_parse (text, error) : NULL;

  if (skerry_json_as_object (node) != NULL)
    return json_node_dup_object (node);
  if (node != NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Its top level is not a list of names with values."));
  return NULL;
}

/* Blocks. */
static SkerryDevcontainerReading *
read_file (SkerryProjectFiles *project, const char *path, SkerryRules *rules, GPtrArray *failures, GError **error)
{
  const char *top = skerry_project_files_get_path (project);
  g_autoptr (SkerryDevcontainer) description = skerry_devcontainer_new (path);
  g_autoptr (SkerryBuildFiles) files =
      skerry_build_files_new (skerry_project_files_get_disk (project), top, rules, description->files);
  g_autoptr (JsonObject) object = read_config (files, path, error);

  if (object == NULL)
    return NULL;

  g_autoptr (SkerryDevcontainerReading) reading = g_new0 (SkerryDevcontainerReading, 1);
  g_autofree char *folder = skerry_build_files_join (path, "..");
  g_autofree char *name = g_filename_display_basename (top);
  g_autofree char *identity = g_build_filename (top, path, NULL);
  g_autofree char *id = g_compute_checksum_for_string (G_CHECKSUM_SHA1, identity, -1);

  reading->description = g_steal_pointer (&description);
  reading->snapshot = skerry_devcontainer_snapshot_new ();

  SkerryDevcontainerConfig config = {
    .project = project,
    .files = files,
    .object = object,
    .folder = folder,
    .scope = { name, SKERRY_WORKSPACE, name, id },
    .description = reading->description,
    .snapshot = reading->snapshot,
    .failures = failures,
  };

  read_properties (&config, reading);
  return check_size (reading->description, error) ? g_steal_pointer (&reading) : NULL;
}

/* Blocks. What a look would use must not drop out unseen, such as a Dockerfile that the user hid. */
static SkerryDevcontainerReading *
read_to_build (SkerryProjectFiles *project, const char *path, SkerryRules *rules, GPtrArray *known_failures,
               GError **error)
{
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (SkerryDevcontainerReading) reading = read_file (project, path, rules, failures, error);

  for (guint i = 0; reading != NULL && i < failures->len; i++)
    if (!g_ptr_array_find_with_equal_func (known_failures, failures->pdata[i], g_str_equal, NULL))
      {
        skerry_fail (error, SKERRY_ERROR_INVALID, "%s", (char *) failures->pdata[i]);
        return NULL;
      }
  return g_steal_pointer (&reading);
}

SkerryDevcontainerReading *
skerry_devcontainer_read_project (SkerryProjectFiles *files, const char *path, SkerryRules *rules, GError **error)
{
  g_auto (GStrv) found = skerry_devcontainer_find (files);
  g_autofree char *chosen = *path != '\0' ? skerry_build_files_join ("", path) : g_strdup (*found);
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func (g_free);

  if (chosen == NULL)
    {
      if (*path == '\0')
        skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The project has no devcontainer.json."));
      else
        skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("%s is not a file inside the project."), path);
      return NULL;
    }

  g_autoptr (SkerryDevcontainerReading) reading = read_file (files, chosen, NULL, failures, error);

  if (reading != NULL && rules != NULL)
    {
      skerry_devcontainer_reading_free (reading);
      reading = read_to_build (files, chosen, rules, failures, error);
    }
  for (char **other = found; reading != NULL && *other != NULL; other++)
    if (!g_str_equal (*other, chosen))
      skerry_devcontainer_ignore (reading->description, *other, _ ("A sandbox has only one dev container."));
  return g_steal_pointer (&reading);
}
