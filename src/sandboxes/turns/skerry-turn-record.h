#pragma once

#include "gateway/budget/skerry-usage.h"

/* What Skerry remembers of one turn. It belongs to a SkerryTurnLog, on the main thread, and is updated in place.
 * Anybody may read its members, and keep it with a reference. Whoever changes one calls skerry_turn_log_update(). Times
 * are in microseconds since 1970. */

typedef enum
{
  SKERRY_TURN_OPEN, /* It works, or waits to go on. */
  SKERRY_TURN_FINISHED,
  SKERRY_TURN_FAILED,
  SKERRY_TURN_ABORTED,
} SkerryTurnOutcome;

/* An undo, as one turn has to do with it. */
typedef struct
{
  gint64 time;
  guint checkpoint; /* The one taken just before it. */
  guint n_files;    /* 0 if only a service's data or a branch went back. */
  gboolean is_redo; /* What it took back was an undo. */
  gboolean follows; /* The turn was its session's latest at the time. */
  gboolean hits;    /* It took back changes of the turn. */
  gboolean undone;  /* It has been undone itself. */
} SkerryUndoMark;

typedef struct
{
  char *session_id;
  char *session_title;
  GPtrArray *prompt_ids; /* Of the message that began it, and then of those that were sent into it. */
  char *last_message_id; /* NULL until it has a message. */
  gint64 first_created;  /* Its messages were created from this time to the next, by the agent's clock. */
  gint64 last_created;

  gint64 started;
  gint64 ended; /* While it is open, when it was last heard of. */
  SkerryTurnOutcome outcome;
  char *reason;      /* Why it failed or waits, or what aborted it if that was not Abort. May be NULL. */
  char *words;       /* The start of the agent's last text, masked and on one line. May be NULL. */
  SkerryUsage usage; /* As the gateway metered it. Without requests, nothing is known of the cost. */
  gboolean unread;

  GArray *checkpoints; /* Of guint: the one before it, and one for each time that it went on after a wait. */
  gboolean needs_count;
  guint n_files;
  guint changes_checkpoint; /* The first of those after which files changed, or 0. */
  gboolean shares_changes;  /* Another turn or a command overlapped it, so not all of them need be its own. */
  gboolean undone;
  GArray *undos; /* Of SkerryUndoMark, oldest first. */
} SkerryTurnRecord;

/* It is open, and starts now. */
SkerryTurnRecord *skerry_turn_record_new (const char *session_id, const char *session_title);
SkerryTurnRecord *skerry_turn_record_ref (SkerryTurnRecord *self);
void skerry_turn_record_unref (SkerryTurnRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryTurnRecord, skerry_turn_record_unref)

/* Until now, if it is open. Waits count. */
gint64 skerry_turn_record_get_duration (const SkerryTurnRecord *self);
/* The checkpoint before it, or 0 if none was taken. */
guint skerry_turn_record_get_checkpoint (const SkerryTurnRecord *self);
gboolean skerry_turn_record_has_checkpoint (const SkerryTurnRecord *self, guint checkpoint);
gboolean skerry_turn_record_has_prompt (const SkerryTurnRecord *self, const char *message_id);
/* How many of its files undos have taken back. */
guint skerry_turn_record_count_undone (const SkerryTurnRecord *self);

/* The stored form, which leaves out the session. Reading gives NULL if @object is none. */
JsonObject *skerry_turn_record_to_json (const SkerryTurnRecord *self);
SkerryTurnRecord *skerry_turn_record_from_json (JsonObject *object, const char *session_id, const char *session_title);

/* "open", "finished", "failed" or "aborted" */
const char *skerry_turn_outcome_to_string (SkerryTurnOutcome outcome);

/* These three are in the user's language. */

/* "You undid changes to 3 files" */
char *skerry_undo_mark_describe (const SkerryUndoMark *self);
/* "3 files changed" */
char *skerry_describe_changed_files (guint count);
/* "$0.35", or "1,200 tokens, cost unknown". NULL if nothing was metered. */
char *skerry_describe_cost (const SkerryUsage *usage);
