#include "config.h"

#include "sandboxes/devcontainer/skerry-sandbox-devcontainer.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/skerry-error.h"
#include "container/devcontainer/skerry-devcontainer-image.h"
#include "sandboxes/spec/skerry-port-list.h"
#include "workspace/devcontainer/skerry-devcontainer-reader.h"
#include "workspace/skerry-folder-rules.h"

static char *
dup_folder (const SkerryRecord *record)
{
  g_autoptr (SkerryDisk) here = skerry_disk_new (NULL);

  return skerry_disk_dup_own_folder (here, record->id);
}

/* NULL unless the sandbox has accepted one. */
static const SkerryDevcontainer *
get_accepted (const SkerryRecord *record)
{
  /* The record of a sandbox that is being made has only what was asked for. */
  return skerry_record_is_foreign (record) ? NULL : record->spec->environment->devcontainer;
}

/* A command that the user has changed stays. */
static void
follow_command (char **command, const char *before, const char *after)
{
  if (g_str_equal (*command, before))
    skerry_take_string (command, g_strdup (after));
}

/* Gives @spec what @after has in place of @before. */
static void
follow (SkerrySpec *spec, const SkerryDevcontainer *before, const SkerryDevcontainer *after)
{
  follow_command (&spec->environment->setup, before->setup, after->setup);
  follow_command (&spec->environment->start, before->start, after->start);
  for (guint i = 0; i < before->ports->len; i++)
    if (!skerry_port_list_contains (after->ports, g_array_index (before->ports, guint, i)))
      skerry_port_list_remove (spec->forwards, g_array_index (before->ports, guint, i));
  for (guint i = 0; i < after->ports->len; i++)
    if (!skerry_port_list_contains (before->ports, g_array_index (after->ports, guint, i)))
      skerry_port_list_add (spec->forwards, g_array_index (after->ports, guint, i));
}

/* Blocks. */
static SkerryDevcontainer *
take_snapshot (const SkerryRecord *record, const SkerrySpec *spec, const char *project, SkerryDisk *disk,
               GError **error)
{
  const SkerryDevcontainer *wanted = spec->environment->devcontainer;
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, project);
  g_autoptr (SkerryRules) rules = skerry_spec_dup_rules (spec);
  g_autoptr (SkerryRules) hiding = skerry_spec_dup_hiding (spec);
  g_autoptr (GError) cause = NULL;

  skerry_project_files_set_hiding (files, hiding);

  g_autoptr (SkerryDevcontainerReading) reading = skerry_devcontainer_read_project (files, wanted->path, rules, &cause);

  if (!skerry_disk_check (disk, error))
    return NULL;
  if (reading == NULL)
    {
      g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_DEVCONTAINER, _ ("The dev container cannot be used: %s"),
                   cause->message);
      return NULL;
    }
  if (*wanted->digest != '\0' && !g_str_equal (wanted->digest, reading->description->digest))
    {
      skerry_fail (error, SKERRY_ERROR_CONFLICT,
                   _ ("The dev container has changed since it was shown to you. Look at it again."));
      return NULL;
    }

  g_autofree char *folder = dup_folder (record);
  char *id = skerry_devcontainer_snapshot_save (reading->snapshot, folder, error);

  if (id == NULL)
    return NULL;
  skerry_take_string (&reading->description->snapshot, id);
  return g_steal_pointer (&reading->description);
}

gboolean
skerry_sandbox_devcontainer_accept (const SkerryRecord *record, SkerrySpec *spec, SkerryDisk *disk, GError **error)
{
  const SkerryDevcontainer *old = get_accepted (record);
  g_autoptr (SkerryDevcontainer) none = skerry_devcontainer_new ("");
  SkerryDevcontainer **field = &spec->environment->devcontainer;

  if (*field == NULL)
    {
      follow (spec, old ?: none, none);
      return TRUE;
    }
  /* All else in a request's is only the client's word. */
  if (old != NULL && g_str_equal ((*field)->snapshot, old->snapshot))
    {
      skerry_devcontainer_free (*field);
      *field = skerry_devcontainer_copy (old);
      return TRUE;
    }

  g_autofree char *project = skerry_folder_resolve (spec->project, disk, error);

  if (project == NULL)
    {
      skerry_spec_blame_project (error);
      return FALSE;
    }

  SkerryDevcontainer *accepted = take_snapshot (record, spec, project, disk, error);

  if (accepted == NULL)
    return FALSE;
  /* Whoever was shown it for a first time has had the choice of its commands and ports. */
  if (old != NULL || *(*field)->digest == '\0')
    follow (spec, old ?: none, accepted);
  skerry_devcontainer_free (*field);
  *field = accepted;
  return TRUE;
}

gboolean
skerry_sandbox_devcontainer_build (const SkerryRecord *record, SkerryRuntime *runtime, SkerryProgress *progress,
                                   GCancellable *cancellable, GError **error)
{
  const SkerryEnvironment *environment = record->spec->environment;
  g_autofree char *name = skerry_environment_dup_base (environment);

  if (skerry_runtime_has_image (runtime, name, cancellable))
    return TRUE;

  g_autofree char *folder = dup_folder (record);
  g_autoptr (SkerryDevcontainerSnapshot) snapshot =
      skerry_devcontainer_snapshot_load (folder, environment->devcontainer->snapshot);
  g_autoptr (GError) cause = NULL;

  if (snapshot == NULL)
    return skerry_fail (
        error, SKERRY_ERROR_CONFLICT,
        _ ("The dev container that you accepted is not on this computer. To take the project’s as it is "
           "now, run “skerry devcontainer --apply”."));
  if (skerry_devcontainer_image_build (runtime, snapshot, environment->base_image, name, progress, cancellable, &cause))
    return TRUE;
  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  return skerry_fail (error, SKERRY_ERROR_FAILED,
                      _ ("%s\nThis is the project’s dev container. To do without it, turn it off in the wizard or give "
                         "--no-devcontainer."),
                      cause->message);
}

void
skerry_sandbox_devcontainer_prune (const SkerryRecord *record)
{
  const SkerryDevcontainer *accepted = get_accepted (record);
  g_autofree char *folder = dup_folder (record);

  skerry_devcontainer_snapshots_prune (folder, accepted != NULL ? accepted->snapshot : NULL);
  /* A Create that was refused early has made it only for its snapshot. */
  if (skerry_record_is_foreign (record))
    g_rmdir (folder);
}
