#pragma once

#include "commands/jobs/skerry-job-output.h"
#include "commands/skerry-command-turn.h"

/* A command that runs in its sandbox by itself, also while Skerry does not. This object is its state and
 * its output. SkerryJobList owns and stores it, and it is for the main thread.
 *
 * Properties: "id", "title" (the command's first line), "profile" (its ID), "project" and "started", and, with
 * notification, "status", "ended" and "exit-status". Signal "output": there is more, at most ten times a second.
 * Signal "changed" (gboolean at_once): there is something to store. It is urgent when the job was cancelled or ended.
 */
#define SKERRY_TYPE_JOB (skerry_job_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJob, skerry_job, SKERRY, JOB, GObject)

typedef enum
{
  SKERRY_JOB_RUNNING,
  SKERRY_JOB_SUCCEEDED,
  SKERRY_JOB_FAILED,
  SKERRY_JOB_TIMED_OUT,
  SKERRY_JOB_CANCELLED,
  SKERRY_JOB_LOST, /* The sandbox went away first. */
} SkerryJobStatus;

#define SKERRY_TYPE_JOB_STATUS (skerry_job_status_get_type ())
GType skerry_job_status_get_type (void);
/* As the API spells it ("timed_out"), and translated ("Timed Out"). */
const char *skerry_job_status_to_string (SkerryJobStatus status);
const char *skerry_job_status_get_label (SkerryJobStatus status);

const char *skerry_job_get_id (SkerryJob *self);
/* As one would type it, masked. */
const char *skerry_job_get_command (SkerryJob *self);
const char *skerry_job_get_title (SkerryJob *self);
const char *skerry_job_get_profile (SkerryJob *self);
const char *skerry_job_get_project (SkerryJob *self);
/* Its ID. */
const char *skerry_job_get_server (SkerryJob *self);
/* The ID of the history in which it is a turn, or NULL. */
const char *skerry_job_get_history_id (SkerryJob *self);
/* What had not reached the project when it ended, and the hosts that it has not reached so far. */
const SkerryTurnReport *skerry_job_get_changes (SkerryJob *self);
/* Whether it has been asked to end. It may still be running. */
gboolean skerry_job_get_cancelling (SkerryJob *self);
SkerryJobStatus skerry_job_get_status (SkerryJob *self);
/* In microseconds since 1970. The second is 0 while it runs. */
gint64 skerry_job_get_started (SkerryJob *self);
gint64 skerry_job_get_ended (SkerryJob *self);
/* -1 while it runs, and if it was cancelled or lost. */
int skerry_job_get_exit_status (SkerryJob *self);

/* Gives the masked output from @offset on, as valid UTF-8. @start receives the text's own offset, and @end the offset
 * to go on from. If @start is not @offset, earlier output was dropped, and the text replaces what was read before. */
void skerry_job_read_async (SkerryJob *self, guint64 offset, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
char *skerry_job_read_finish (SkerryJob *self, GAsyncResult *result, guint64 *start, guint64 *end, GError **error);

/* Ends its process tree as soon as its server can be reached, and keeps the output. The status follows. */
void skerry_job_cancel (SkerryJob *self);

/* The rest is for those who start, follow and store jobs. */

/* @secrets are masked in the command. @history may be NULL. */
SkerryJob *skerry_job_new (const char *id, SkerryExecutor *executor, SkerryHistory *history, const char *const *argv,
                           SkerrySecrets *secrets);
SkerryJob *skerry_job_from_json (const char *id, JsonObject *record);
JsonObject *skerry_job_to_json (SkerryJob *self);
/* For its follower to fill in. */
SkerryTurnReport *skerry_job_edit_report (SkerryJob *self);
/* As skerry_turn_report_note_host(). Emits "changed" if that made a difference. */
void skerry_job_note_host (SkerryJob *self, SkerryHostVisit *visit, SkerryVerdict verdict, SkerrySecrets *secrets);
/* Both do nothing to a job that has ended. */
void skerry_job_end (SkerryJob *self, SkerryJobStatus status, int exit_status, gint64 time);
void skerry_job_lose (SkerryJob *self);

SkerryJobOutput *skerry_job_get_output (SkerryJob *self);
/* Appends masked bytes, and emits "changed" and "output" a moment later. Flushing emits them now, if they are due. */
void skerry_job_add_output (SkerryJob *self, const guint8 *data, gsize length);
void skerry_job_flush_output (SkerryJob *self);
