#include "workspace/sync/skerry-decision.h"

#include <sys/stat.h>

#include "workspace/journal/skerry-content.h"
#include "workspace/journal/skerry-waiting.h"
#include "workspace/rules/skerry-hold.h"

guint32
skerry_mode_tidy (guint32 mode)
{
  if (mode == 0)
    return 0;
  if (S_ISLNK (mode))
    return S_IFLNK | ACCESSPERMS;
  return (mode & (S_IFMT | ACCESSPERMS)) | (S_ISDIR (mode) ? S_IRWXU : S_IRUSR);
}

gboolean
skerry_is_mergeable (GBytes *content)
{
  gsize size = 0;
  const void *data = content != NULL ? g_bytes_get_data (content, &size) : NULL;

  return content != NULL && size <= SKERRY_MAX_MERGE_SIZE && (size == 0 || memchr (data, 0, size) == NULL);
}

static git_merge_file_input
to_input (GBytes *content)
{
  git_merge_file_input input = GIT_MERGE_FILE_INPUT_INIT;

  input.ptr = g_bytes_get_data (content, &input.size) ?: "";
  return input;
}

GBytes *
skerry_merge_texts (GBytes *ancestor, GBytes *ours, GBytes *theirs)
{
  if (!skerry_is_mergeable (ancestor) || !skerry_is_mergeable (ours) || !skerry_is_mergeable (theirs))
    return NULL;

  const git_merge_file_input inputs[] = { to_input (ancestor), to_input (ours), to_input (theirs) };
  git_merge_file_result result = { 0 };
  gboolean is_clean = git_merge_file (&result, &inputs[0], &inputs[1], &inputs[2], NULL) == 0 && result.automergeable;
  GBytes *merged = is_clean ? g_bytes_new (result.ptr, result.len) : NULL;

  git_merge_file_result_free (&result);
  return merged;
}

/* NULL unless they merge cleanly. */
static GBytes *
merge (const SkerryComparison *self)
{
  const SkerryVersion *agreed = &self->agreement->version;

  if (!S_ISREG (agreed->mode) || self->project.bytes == NULL || self->copy.bytes == NULL)
    return NULL;
  if (git_oid_equal (&self->project.version.oid, &agreed->oid))
    return g_bytes_ref (self->copy.bytes);
  if (git_oid_equal (&self->copy.version.oid, &agreed->oid))
    return g_bytes_ref (self->project.bytes);

  g_autoptr (GBytes) ancestor = skerry_content_load (self->journal, agreed);

  return skerry_merge_texts (ancestor, self->project.bytes, self->copy.bytes);
}

static gboolean
must_be_held (const SkerryComparison *self, GBytes *content)
{
  guint32 mode = self->copy.version.mode;

  if (mode == 0 || S_ISDIR (mode))
    return FALSE;

  g_auto (GStrv) aliases = skerry_aliases_find (self->aliases, self->path);

  for (char **alias = aliases; alias != NULL && *alias != NULL; alias++)
    if (skerry_hold_find_reason (*alias, mode, content) != NULL)
      return TRUE;
  return skerry_hold_find_reason (self->path, mode, content) != NULL;
}

static SkerryDecision
let_user_win (const SkerryComparison *self)
{
  guint32 mode = self->copy.version.mode;
  /* A folder has no bytes to keep: what is in it is compared path by path. */
  gboolean is_loss = mode != 0 ? !S_ISDIR (mode) : !S_ISDIR (self->agreement->version.mode) && !self->agreement->hidden;

  return (SkerryDecision){ SKERRY_ACTION_IN, .is_conflict = self->copy.has_changed && is_loss };
}

static SkerryDecision
decide_for_both (const SkerryComparison *self)
{
  guint32 user_mode = self->project.version.mode;

  if (!S_ISREG (user_mode) || !S_ISREG (self->copy.version.mode) || self->agreement->hidden)
    return let_user_win (self);

  g_autoptr (GBytes) merged = merge (self);
  guint32 mode = user_mode != self->agreement->version.mode ? user_mode : self->copy.version.mode;

  if (merged != NULL && mode == user_mode && g_bytes_equal (merged, self->project.bytes))
    return (SkerryDecision){ SKERRY_ACTION_IN };
  if (merged == NULL || must_be_held (self, merged))
    return let_user_win (self);
  return (SkerryDecision){ SKERRY_ACTION_MERGE, .merged = g_steal_pointer (&merged), .merged_mode = mode };
}

/* Blocks. Whether it is just what the sandbox removed from the project in this turn, as a stash or a checkout does. */
static gboolean
is_put_back (const SkerryComparison *self)
{
  const SkerryVersion *version = &self->copy.version;

  return self->project.version.mode == 0 &&
         skerry_journal_run (
             self->journal,
             "SELECT new_mode = 0 AND old_mode = ? AND old_oid = ? FROM writes WHERE path = ?"
             " AND checkpoint = (SELECT coalesce (max (id), 0) FROM checkpoints) ORDER BY id DESC LIMIT 1",
             "iop", (gint64) version->mode, &version->oid, self->path) != 0;
}

static SkerryDecision
decide_for_copy (const SkerryComparison *self)
{
  if (!must_be_held (self, self->copy.bytes) || is_put_back (self))
    return (SkerryDecision){ SKERRY_ACTION_OUT };
  if (skerry_waiting_is_answered (self->journal, self->path, &self->copy.version))
    return (SkerryDecision){ SKERRY_ACTION_IN };
  return (SkerryDecision){ SKERRY_ACTION_HOLD };
}

/* They have the same content, but `make` goes by the time. */
static SkerryDecision
decide_for_times (const SkerryComparison *self)
{
  if (self->is_hidden || !S_ISREG (self->copy.version.mode) || self->project.has_new_time == self->copy.has_new_time ||
      self->project.version.modified == self->copy.version.modified)
    return (SkerryDecision){ SKERRY_ACTION_AGREE };
  if (self->project.has_new_time)
    return (SkerryDecision){ self->copy_wins ? SKERRY_ACTION_AGREE : SKERRY_ACTION_IN };
  return (SkerryDecision){ must_be_held (self, self->copy.bytes) ? SKERRY_ACTION_AGREE : SKERRY_ACTION_OUT };
}

SkerryDecision
skerry_decide (const SkerryComparison *self)
{
  gboolean project_changed = self->project.has_changed || self->is_hidden != self->agreement->hidden;

  if (skerry_version_equal (&self->project.version, &self->copy.version))
    return decide_for_times (self);
  /* What the sandbox does to a substitute stays inside. If that has text, it may be real work, so the user is told. */
  if (self->is_hidden && !project_changed && !S_ISDIR (self->copy.version.mode))
    return (SkerryDecision){ SKERRY_ACTION_AGREE, .is_conflict = self->project.version.size > 0 &&
                                                                 self->copy.has_changed && self->copy.has_new_time &&
                                                                 self->copy.version.mode != 0 };
  if (self->is_hidden || self->user_wins)
    return let_user_win (self);
  if (self->copy_wins)
    return decide_for_copy (self);
  if (project_changed)
    return self->copy.has_changed ? decide_for_both (self) : (SkerryDecision){ SKERRY_ACTION_IN };
  return self->copy.has_changed ? decide_for_copy (self) : (SkerryDecision){ SKERRY_ACTION_AGREE };
}
