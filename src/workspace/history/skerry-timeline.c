#include "config.h"

#include "workspace/history/skerry-timeline.h"

#include "base/skerry-error.h"
#include "workspace/sync/skerry-baseline.h"

struct _SkerryTimeline
{
  SkerryWorkspace *workspace;
  const SkerryCall *call;
};

static gpointer
unbuilt (GError **error)
{
  skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "Not built yet");
  return NULL;
}
SkerryTimeline *
skerry_timeline_new (SkerryWorkspace *workspace)
{
  SkerryTimeline *self = g_new0 (SkerryTimeline, 1);
  self->workspace = workspace;
  return self;
}
void
skerry_timeline_free (SkerryTimeline *self)
{
  g_free (self);
}
gboolean
skerry_timeline_prepare (SkerryTimeline *self, const SkerryCall *call, GError **error)
{
  self->call = call;
  return TRUE;
}
gboolean
skerry_timeline_begin_turn (SkerryTimeline *self, const char *label, gboolean is_late, gboolean is_first,
                            SkerryProgress *progress, GError **error)
{
  return !self->call->is_attached ||
         skerry_workspace_barrier (self->workspace, SKERRY_BARRIER_BEFORE, progress, self->call->cancellable, error);
}
gboolean
skerry_timeline_end_turn (SkerryTimeline *self, gboolean is_last, GError **error)
{
  return !self->call->is_attached ||
         skerry_workspace_barrier (self->workspace, SKERRY_BARRIER_AFTER, NULL, NULL, error);
}
gboolean
skerry_timeline_name_turn (SkerryTimeline *self, const char *label, GError **error)
{
  return TRUE;
}
gboolean
skerry_timeline_take (SkerryTimeline *self, SkerryCheckpointKind kind, const char *prompt, GError **error)
{
  return TRUE;
}
GPtrArray *
skerry_timeline_list (SkerryTimeline *self, GError **error)
{
  return g_ptr_array_new ();
}
GStrv
skerry_timeline_list_hidden (SkerryTimeline *self, GError **error)
{
  return g_new0 (char *, 1);
}
SkerryDiff *
skerry_timeline_diff (SkerryTimeline *self, guint checkpoint, SkerrySpan span, gboolean with_patches, GError **error)
{
  return unbuilt (error);
}
SkerryDiff *
skerry_timeline_list_waiting (SkerryTimeline *self, gboolean with_patches, GError **error)
{
  return unbuilt (error);
}
char *
skerry_timeline_patch (SkerryTimeline *self, SkerryDiff *diff, const SkerryChange *change, GError **error)
{
  return unbuilt (error);
}
SkerryOutcome *
skerry_timeline_restore (SkerryTimeline *self, guint checkpoint, SkerrySpan span, const char *path,
                         SkerryConflictPolicy policy, GError **error)
{
  return unbuilt (error);
}
SkerryOutcome *
skerry_timeline_answer (SkerryTimeline *self, GArray *ids, gboolean accept, GError **error)
{
  return unbuilt (error);
}
gboolean
skerry_timeline_get_holds_data (SkerryTimeline *self)
{
  return TRUE;
}
gboolean
skerry_timeline_set_holds_data (SkerryTimeline *self, gboolean holds_data, GError **error)
{
  return TRUE;
}
gboolean
skerry_timeline_prune (SkerryTimeline *self, GError **error)
{
  return TRUE;
}
