#include "sandboxes/operations/skerry-sandbox-copy.h"

#include "base/skerry-paths.h"
#include "container/skerry-private-copy.h"
#include "container/skerry-project-access.h"
#include "container/skerry-sandbox-mounts.h"
#include "workspace/git/skerry-git-commits.h"

/* A container that does not answer must not hold up Stop. What is left comes out at the next start. */
#define DRAIN_SECONDS 8

/* It owns the project, the rules and the user. */
typedef SkerryPrivateCopy Copy;

static Copy
copy_new (const SkerrySandboxCopy *self, const SkerryRecord *record)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (self->runtime);

  return (Copy){
    .runtime = self->runtime,
    .workspace = self->workspace,
    .project = skerry_project_new_on (self->runtime, record->spec->project, record->image),
    .rules = skerry_spec_dup_rules (record->spec),
    .volume = skerry_sandbox_mounts_find_copy (record->mounts),
    .image = record->image,
    .user = skerry_user_to_string (skerry_sandbox_mounts_get_user (record->mounts, info)),
    .progress = self->progress,
    .cancellable = self->cancellable,
  };
}

static void
copy_clear (Copy *copy)
{
  skerry_project_unref (copy->project);
  skerry_rules_unref (copy->rules);
  g_free ((char *) copy->user);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Copy, copy_clear)

gboolean
skerry_sandbox_copy_fill (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error)
{
  g_auto (Copy) copy = copy_new (self, record);
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, record->id);
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, key, error);
  const SkerryContainer *container = skerry_group_find (group, record->generation, NULL);

  if (copy.volume == NULL || container == NULL || container->status != SKERRY_STATUS_RUNNING)
    return group != NULL;
  return skerry_private_copy_fill (&copy, container->id, error);
}

static gboolean
give_up_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static gboolean
detach_cb (gpointer data)
{
  g_autoptr (SkerryWorkspace) workspace = data;

  skerry_workspace_detach (workspace);
  return G_SOURCE_REMOVE;
}

gboolean
skerry_sandbox_copy_drain (const SkerrySandboxCopy *self)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GSource) timeout = g_timeout_source_new_seconds (DRAIN_SECONDS);
  g_autoptr (GError) error = NULL;

  g_source_set_callback (timeout, give_up_cb, g_object_ref (cancellable), g_object_unref);
  g_source_attach (timeout, NULL);
  if (!skerry_workspace_barrier (self->workspace, SKERRY_BARRIER_AFTER, self->progress, cancellable, &error))
    g_debug ("Changes may wait in %s: %s", skerry_workspace_get_id (self->workspace), error->message);
  g_source_destroy (timeout);
  /* At the priority of the operation's own result, so that it comes before that. */
  g_idle_add_full (G_PRIORITY_DEFAULT, detach_cb, g_object_ref (self->workspace), NULL);
  return error == NULL && !skerry_workspace_has_unsent (self->workspace);
}

gboolean
skerry_sandbox_copy_rescue (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error)
{
  g_auto (Copy) copy = copy_new (self, record);

  return copy.volume == NULL || skerry_private_copy_rescue (&copy, error);
}

gboolean
skerry_sandbox_copy_has_commits (const SkerrySandboxCopy *self)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (self->workspace, NULL);

  if (journal == NULL)
    return FALSE;

  g_autoptr (GPtrArray) commits = skerry_git_commits_list (journal);

  skerry_workspace_unlock_journal (self->workspace);
  return commits->len > 0;
}

/* Blocks. */
static gboolean
remove_volume (const SkerrySandboxCopy *self, const char *volume, GError **error)
{
  g_autofree char *user_image = NULL;

  return skerry_runtime_remove_volume (self->runtime, volume, &user_image, error);
}

gboolean
skerry_sandbox_copy_clear (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error)
{
  const char *volume = skerry_sandbox_mounts_find_copy (record->mounts);

  return volume == NULL || remove_volume (self, volume, error);
}

gboolean
skerry_sandbox_copy_inherit (const SkerrySandboxCopy *self, const SkerryRecord *record, const SkerryRecord *old,
                             GError **error)
{
  g_auto (Copy) copy = copy_new (self, record);

  return copy.volume == NULL || skerry_private_copy_take_dependencies (&copy, old->mounts, error);
}

void
skerry_sandbox_copy_retire (const SkerrySandboxCopy *self, const SkerryRecord *record, const SkerryRecord *old)
{
  const char *kept = skerry_sandbox_mounts_find_copy (record->mounts);

  for (guint i = 0; i < old->mounts->len; i++)
    {
      const SkerryMount *mount = old->mounts->pdata[i];
      g_autoptr (GError) error = NULL;

      if (mount->kind == SKERRY_MOUNT_VOLUME && skerry_path_is_within (mount->target, SKERRY_WORKSPACE) &&
          skerry_group_owns_volume (old->id, mount->source) && g_strcmp0 (mount->source, kept) != 0 &&
          !remove_volume (self, mount->source, &error))
        g_message ("Could not remove the volume %s: %s", mount->source, error->message);
    }
}
