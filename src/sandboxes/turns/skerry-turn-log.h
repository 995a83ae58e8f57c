#pragma once

#include "sandboxes/turns/skerry-turn-record.h"
#include "store/skerry-store.h"

/* The turns of one sandbox's sessions, kept in the store until the session or the sandbox is deleted. Each session's
 * are read when they are first asked for, and lookups are cheap from then on. The sandbox owns it, on the main thread.
 *
 * Signal "changed": any record may have.
 * Signal "working" (SkerryTurnRecord *): a turn has begun, or goes on after a wait.
 * Signal "ended" (SkerryTurnRecord *).
 * Signal "read" (const char *session_id): that session's turns are no longer unread. */
#define SKERRY_TYPE_TURN_LOG (skerry_turn_log_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnLog, skerry_turn_log, SKERRY, TURN_LOG, GObject)

/* Past these, a session's oldest turn is forgotten, or the session that has been idle longest. */
#define SKERRY_TURN_LOG_MAX_SESSION_TURNS 1000
#define SKERRY_TURN_LOG_MAX_SESSIONS 1000
#define SKERRY_TURN_LOG_MAX_TURNS 20000

/* The turn that has ended with this message, or NULL. */
SkerryTurnRecord *skerry_turn_log_find_ending (SkerryTurnLog *self, const char *session_id, const char *message_id);
/* The checkpoint before the turn that this prompt began or was sent into, or 0. It may have expired since. To take the
 * files back to that point, restore SKERRY_SPAN_SINCE of it. */
guint skerry_turn_log_find_checkpoint (SkerryTurnLog *self, const char *session_id, const char *prompt_id);
/* Of all its turns, the open and the forgotten ones included. */
SkerryUsage skerry_turn_log_get_usage (SkerryTurnLog *self, const char *session_id);
/* Its SkerryTurnRecord, oldest first, or NULL if it has none. */
const GPtrArray *skerry_turn_log_get_turns (SkerryTurnLog *self, const char *session_id);
SkerryTurnRecord *skerry_turn_log_get_latest (SkerryTurnLog *self, const char *session_id);
/* The IDs of the sessions that have turns, in the order in which those last began. */
GStrv skerry_turn_log_dup_sessions (SkerryTurnLog *self);

/* These three never read the store. */
SkerryTurnRecord *skerry_turn_log_find_open (SkerryTurnLog *self, const char *session_id);
/* References to the records that are open, unread or in need of a count. Each session's are together, oldest first. */
GPtrArray *skerry_turn_log_dup_current (SkerryTurnLog *self);
void skerry_turn_log_mark_read (SkerryTurnLog *self, const char *session_id);

/* The rest is for those who write it. */

SkerryTurnLog *skerry_turn_log_new (SkerryStore *store, const char *sandbox_id);
/* The session must have no open turn. It emits "working". */
SkerryTurnRecord *skerry_turn_log_begin (SkerryTurnLog *self, const char *session_id, const char *session_title);
void skerry_turn_log_go_on (SkerryTurnLog *self, SkerryTurnRecord *record);
void skerry_turn_log_end (SkerryTurnLog *self, SkerryTurnRecord *record, SkerryTurnOutcome outcome);
/* Stores @record within a second, and emits "changed". */
void skerry_turn_log_update (SkerryTurnLog *self, SkerryTurnRecord *record);
/* Only for a session whose turns have been read. Any other gets its title with its next turn. */
void skerry_turn_log_set_title (SkerryTurnLog *self, const char *session_id, const char *title);
void skerry_turn_log_forget_session (SkerryTurnLog *self, const char *session_id);
/* Before Skerry quits: stores what has changed within the last second. */
void skerry_turn_log_flush (SkerryTurnLog *self);
/* The sandbox has been deleted. */
void skerry_turn_log_erase (SkerryTurnLog *self);
/* Deletes the turns that a crash left of deleted sandboxes. */
void skerry_turn_logs_sweep (SkerryStore *store);
