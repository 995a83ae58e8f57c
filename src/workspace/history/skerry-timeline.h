#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-diff.h"
#include "workspace/checkpoints/skerry-scope.h"
#include "workspace/history/skerry-journals.h"
#include "workspace/skerry-workspace.h"

/* The blocking side of a SkerryHistory, which owns it and uses it on one worker at a time; skerry-history.h says what
 * the calls do. It locks the journal only for as long as it must, and never while a service's data is read or written.
 * Call skerry_timeline_prepare() before each of the others. */
typedef struct _SkerryTimeline SkerryTimeline;

/* The state of the owner when a call starts. Everything is borrowed until that call has returned. */
typedef struct
{
  const SkerryScope *scope;
  gboolean is_attached;
  SkerryOrigin origin;
  const char *name; /* NULL if no owner has said. */
  const char *server;
  GCancellable *cancellable;
} SkerryCall;

typedef enum
{
  SKERRY_TURN_COMING,
  SKERRY_TURN_COMMAND, /* Likewise, for a command in an agent's sandbox. */
  SKERRY_TURN_JOINED,
  SKERRY_TURN_RESUMED,
} SkerryTurnStart;

/* It does not touch the disk. @workspace outlives it. */
SkerryTimeline *skerry_timeline_new (SkerryWorkspace *workspace);
void skerry_timeline_free (SkerryTimeline *self);

void skerry_timeline_prepare (SkerryTimeline *self, const SkerryCall *call);

/* Blocks. @is_first says that no other turn is under way. */
gboolean skerry_timeline_begin_turn (SkerryTimeline *self, const char *label, SkerryTurnStart start, gboolean is_first,
                                     SkerryProgress *progress, GError **error);
/* Blocks. */
gboolean skerry_timeline_end_turn (SkerryTimeline *self, gboolean is_last, GError **error);
/* Blocks. */
gboolean skerry_timeline_name_turn (SkerryTimeline *self, const char *label, GError **error);
/* Blocks. */
gboolean skerry_timeline_take (SkerryTimeline *self, SkerryCheckpointKind kind, const char *prompt, GError **error);

/* Blocks. */
GPtrArray *skerry_timeline_list (SkerryTimeline *self, GError **error);
/* Blocks. */
GPtrArray *skerry_timeline_list_commits (SkerryTimeline *self, GError **error);
/* Blocks. */
GStrv skerry_timeline_list_hidden (SkerryTimeline *self, GError **error);
/* Blocks. */
SkerryDiff *skerry_timeline_diff (SkerryTimeline *self, guint checkpoint, SkerrySpan span, SkerryDiffFlags flags,
                                  GError **error);
/* Blocks. */
SkerryDiff *skerry_timeline_list_waiting (SkerryTimeline *self, gboolean with_patches, GError **error);
/* Blocks. */
char *skerry_timeline_patch (SkerryTimeline *self, SkerryDiff *diff, const SkerryChange *change, GError **error);

/* Blocks. */
SkerryOutcome *skerry_timeline_restore (SkerryTimeline *self, guint checkpoint, SkerrySpan span, const char *path,
                                        SkerryConflictPolicy policy, GError **error);
/* Blocks. @ids is an array of gint64. */
SkerryOutcome *skerry_timeline_answer (SkerryTimeline *self, GArray *ids, gboolean accept, GError **error);

gboolean skerry_timeline_get_holds_data (SkerryTimeline *self);
/* Blocks. */
gboolean skerry_timeline_set_holds_data (SkerryTimeline *self, gboolean holds_data, GError **error);
/* Blocks. */
gboolean skerry_timeline_prune (SkerryTimeline *self, GError **error);
/* Blocks. */
void skerry_timeline_retire (SkerryTimeline *self, gboolean erase);
