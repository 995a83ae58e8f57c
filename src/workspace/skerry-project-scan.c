#include "config.h"

#include "workspace/skerry-project-scan.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/detect/skerry-detect.h"
#include "workspace/detect/skerry-project-files.h"
#include "workspace/devcontainer/skerry-devcontainer-suggestion.h"
#include "workspace/skerry-folder-rules.h"

#define MAX_POINTER_SIZE 4096

static GStrv
find_present (const char *const *wanted, const char *const *names)
{
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (; wanted != NULL && *wanted != NULL; wanted++)
    if (g_strv_contains (names, *wanted))
      g_strv_builder_add (found, *wanted);
  return g_strv_builder_end (found);
}

/* The real path that a small file such as .git or commondir names. */
static char *
follow_pointer (SkerryDisk *disk, const char *folder, const char *name, const char *prefix)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = skerry_disk_read (disk, path, MAX_POINTER_SIZE);

  if (text == NULL || !g_str_has_prefix (text, prefix))
    return NULL;

  g_autofree char *target = g_canonicalize_filename (g_strstrip (text + strlen (prefix)), folder);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, target, NULL);

  return entry->type != G_FILE_TYPE_UNKNOWN ? g_steal_pointer (&entry->real) : NULL;
}

char *
skerry_project_scan_find_repository (SkerryDisk *disk, const char *project, char **git_dir)
{
  g_autofree char *own = follow_pointer (disk, project, ".git", "gitdir:");

  if (own == NULL)
    return NULL;

  g_autofree char *repository = follow_pointer (disk, own, "commondir", "") ?: g_strdup (own);
  g_autoptr (SkerryDiskEntry) objects = skerry_disk_stat (disk, repository, "objects");
  g_autoptr (SkerryDiskEntry) head = skerry_disk_stat (disk, repository, "HEAD");

  if (!g_utf8_validate (own, -1, NULL) || !skerry_path_is_within (own, repository) ||
      skerry_path_is_within (repository, project) || objects->type != G_FILE_TYPE_DIRECTORY ||
      head->type == G_FILE_TYPE_UNKNOWN)
    return NULL;
  if (git_dir != NULL)
    *git_dir = g_steal_pointer (&own);
  return g_steal_pointer (&repository);
}

/* Blocks. Only one that was asked for by its path has to be usable. */
static gboolean
find_devcontainer (SkerryProjectScan *self, SkerryProjectFiles *files, const char *path, GError **error)
{
  g_auto (GStrv) found = skerry_devcontainer_find (files);

  if (*path == '\0' && *found == NULL)
    return TRUE;

  g_autoptr (GError) cause = NULL;
  g_autoptr (SkerryDevcontainerReading) reading = skerry_devcontainer_read_project (files, path, NULL, &cause);

  if (reading == NULL && *path != '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The dev container cannot be used: %s"), cause->message);
  if (reading == NULL)
    {
      skerry_project_files_add_problem (files, *found, "%s", cause->message);
      return TRUE;
    }

  self->plain_environment = skerry_environment_copy (self->environment);
  skerry_devcontainer_suggest (reading, self->environment);
  if (reading->compose != NULL)
    self->compose = skerry_compose_offer_new (reading->compose, reading->service,
                                              (const char *const *) reading->run_services, self->environment);
  return TRUE;
}

/* A dev container may have brought a compose file of its own. */
static void
find_services (SkerryProjectScan *self, SkerryProjectFiles *files)
{
  if (self->compose == NULL)
    self->compose = skerry_compose_offer_detect (files, self->environment);
  if (self->plain_environment == NULL)
    return;

  G_GNUC_UNUSED g_autoptr (SkerryComposeOffer) plain = skerry_compose_offer_detect (files, self->plain_environment);
}

SkerryProjectScan *
skerry_project_scan_new (const char *typed_path, const char *const *agent_files, const char *devcontainer,
                         SkerryRules *hiding, SkerryDisk *disk, GError **error)
{
  char *project = skerry_folder_resolve (typed_path, disk, error);

  if (project == NULL)
    return NULL;

  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, project);
  const char *const *names = skerry_project_files_list (files, "");
  g_autofree char *folder_name = g_path_get_basename (project);
  g_autoptr (SkerryProjectScan) self = g_new (SkerryProjectScan, 1);

  *self = (SkerryProjectScan){
    .path = project,
    .suggested_name = skerry_name_suggest (folder_name),
    .environment = skerry_environment_new (),
    .version_sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .agent_files = find_present (agent_files, names),
    .has_git = g_strv_contains (names, ".git"),
    .linked_repository = skerry_project_scan_find_repository (disk, project, NULL),
  };
  skerry_project_files_set_hiding (files, hiding);
  skerry_detect_environment (files, disk, self->environment, self->version_sources);
  if (devcontainer != NULL && !find_devcontainer (self, files, devcontainer, error))
    return NULL;
  find_services (self, files);
  self->problems = skerry_project_files_dup_problems (files);
  return skerry_disk_check (disk, error) ? g_steal_pointer (&self) : NULL;
}

void
skerry_project_scan_free (SkerryProjectScan *self)
{
  g_free (self->path);
  g_free (self->suggested_name);
  skerry_environment_free (self->environment);
  g_clear_pointer (&self->plain_environment, skerry_environment_free);
  g_hash_table_unref (self->version_sources);
  g_clear_pointer (&self->compose, skerry_compose_offer_free);
  g_strfreev (self->problems);
  g_strfreev (self->agent_files);
  g_free (self->linked_repository);
  g_clear_pointer (&self->token_offers, g_ptr_array_unref);
  g_clear_pointer (&self->survey, skerry_survey_unref);
  g_free (self);
}

void
skerry_project_scan_take_suggested_name (SkerryProjectScan *self, char *name)
{
  skerry_take_string (&self->suggested_name, name);
}
