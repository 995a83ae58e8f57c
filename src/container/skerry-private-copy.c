#include "config.h"

#include "container/skerry-private-copy.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "container/skerry-helper.h"
#include "link/skerry-link.h"
#include "workspace/sync/skerry-baseline.h"

#define OLD_VOLUMES "/skerry-old"
#define COPYING_SECONDS (60 * 60)

typedef struct
{
  SkerryJournal *journal;
  gboolean has_changes;
} Search;

static void
progress_cb (const char *stage, double fraction, gpointer progress)
{
  skerry_progress_report (progress, stage, fraction);
}

/* Blocks. */
static gboolean
sync_once (const SkerryPrivateCopy *self, const char *container, SkerryBarrier barrier, GError **error)
{
  g_autoptr (SkerryEndpoint) project_end =
      skerry_project_open (self->project, self->project->folder, self->cancellable, error);
  g_autoptr (SkerryEndpoint) copy_end =
      project_end != NULL
          ? skerry_endpoint_new_in (self->runtime, container, SKERRY_WORKSPACE, self->cancellable, error)
          : NULL;
  SkerryJournal *journal = copy_end != NULL ? skerry_workspace_lock_journal (self->workspace, error) : NULL;

  if (journal == NULL)
    return FALSE;

  SkerrySync *sync = skerry_sync_new (&(SkerrySyncSetup){ self->project, self->rules, journal, project_end, copy_end,
                                                          self->cancellable, progress_cb, self->progress });
  gboolean succeeded = skerry_sync_run (sync, barrier, error);

  if (succeeded && barrier == SKERRY_BARRIER_AFTER && skerry_sync_has_pending (sync))
    succeeded = skerry_fail (error, SKERRY_ERROR_CONFLICT, "%s",
                             skerry_sync_get_problem (sync) ?: _ ("A program on this computer is using a file."));
  skerry_sync_free (sync);
  skerry_workspace_unlock_journal (self->workspace);
  return succeeded;
}

gboolean
skerry_private_copy_fill (const SkerryPrivateCopy *self, const char *container, GError **error)
{
  return sync_once (self, container, SKERRY_BARRIER_BEFORE, error);
}

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer user_data)
{
  Search *search = user_data;

  if (!search->has_changes && !(state->flags & SKERRY_FILE_OPAQUE) && !S_ISDIR (state->mode))
    search->has_changes = skerry_baseline_get (search->journal, path).stamps[SKERRY_SIDE_COPY] != state->stamp;
}

/* Blocks. Whether the copy has a file that is not as last agreed. It needs no project. */
static gboolean
find_changes (const SkerryPrivateCopy *self, const char *container, gboolean *has_changes, GError **error)
{
  g_autoptr (SkerryEndpoint) end =
      skerry_endpoint_new_in (self->runtime, container, SKERRY_WORKSPACE, self->cancellable, error);
  Search search = { end != NULL ? skerry_workspace_lock_journal (self->workspace, error) : NULL };

  if (search.journal == NULL)
    return FALSE;
  skerry_endpoint_set_rules (end, self->rules->carried, self->rules->left_out);

  int status = skerry_endpoint_watch (end, 0, entry_cb, &search);

  skerry_workspace_unlock_journal (self->workspace);
  *has_changes = search.has_changes || status != 0;
  return skerry_endpoint_check (end, error);
}

static gboolean
rescue_from (const SkerryPrivateCopy *self, const char *container, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gboolean has_changes = TRUE;

  if (sync_once (self, container, SKERRY_BARRIER_AFTER, &cause))
    return TRUE;
  /* The usual cause is that the user deleted the project first, and then nothing need be inside. */
  if (!find_changes (self, container, &has_changes, error))
    return FALSE;
  if (has_changes)
    g_propagate_error (error, g_steal_pointer (&cause));
  return !has_changes;
}

static GPtrArray *
mounts_new (const SkerryPrivateCopy *self)
{
  GPtrArray *mounts = skerry_mounts_new ();

  skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, self->volume, SKERRY_WORKSPACE, FALSE);
  return mounts;
}

gboolean
skerry_private_copy_rescue (const SkerryPrivateCopy *self, GError **error)
{
  g_autoptr (GPtrArray) mounts = mounts_new (self);
  SkerryHelper helper = { .image = self->image, .mounts = mounts, .user = self->user };
  g_autoptr (SkerryGroup) group = skerry_helper_start (&helper, self->runtime, self->cancellable, error);

  if (group == NULL)
    return FALSE;

  gboolean succeeded = rescue_from (self, skerry_group_find (group, NULL, NULL)->id, error);

  skerry_helper_remove (self->runtime, group->key);
  return succeeded;
}

gboolean
skerry_private_copy_take_dependencies (const SkerryPrivateCopy *self, GPtrArray *old_mounts, GError **error)
{
  /* Where nothing was installed, no folder is made, so that the project's own is seeded. */
  static const char script[] =
      "n=0; for folder; do n=$((n + 1)); old=" OLD_VOLUMES "/$n\n"
      "  [ -z \"$(ls -A $old)\" ] || { mkdir -p \"$folder\" && cp -a $old/. \"$folder\"; } || exit\n"
      "done; exec " SKERRY_RELAY_PATH " own \"$0\" " SKERRY_WORKSPACE;
  g_autoptr (GPtrArray) mounts = mounts_new (self);
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  g_strv_builder_add_many (command, "/bin/sh", "-c", script, self->user, NULL);
  for (guint i = 0; i < old_mounts->len; i++)
    {
      const SkerryMount *old = old_mounts->pdata[i];
      g_autofree char *place = g_strdup_printf (OLD_VOLUMES "/%u", mounts->len);

      if (old->kind != SKERRY_MOUNT_VOLUME || strstr (old->source, "-dependencies-") == NULL ||
          !g_str_has_prefix (old->target, SKERRY_WORKSPACE "/"))
        continue;
      skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, old->source, place, TRUE);
      g_strv_builder_add (command, old->target);
    }

  g_auto (GStrv) argv = g_strv_builder_end (command);
  /* As root, since the old volumes may have had another user. */
  SkerryHelper helper = { self->image, (const char *const *) argv, COPYING_SECONDS, .mounts = mounts };

  if (mounts->len == 1 || skerry_helper_run (&helper, self->runtime, self->cancellable, error))
    return TRUE;
  g_prefix_error_literal (error, _ ("Could not keep the installed dependencies: "));
  return FALSE;
}
