#pragma once

#include <gio/gio.h>

/* A command that runs in its sandbox by itself, also while Skerry does not.
 *
 * Properties: "id", "title" (the command's first line), "profile" (its ID), "project" and "started", and, with
 * notification, "status", "ended" and "exit-status". Signal "output": there is more, at most ten times a second. */
#define SKERRY_TYPE_BACKGROUND_JOB (skerry_background_job_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBackgroundJob, skerry_background_job, SKERRY, BACKGROUND_JOB, GObject)

/* The end of the output is what is stored. */
#define SKERRY_JOB_MAX_OUTPUT ((gsize) 1024 * 1024)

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

const char *skerry_background_job_get_id (SkerryBackgroundJob *self);
/* As one would type it, masked. */
const char *skerry_background_job_get_command (SkerryBackgroundJob *self);
const char *skerry_background_job_get_title (SkerryBackgroundJob *self);
const char *skerry_background_job_get_profile (SkerryBackgroundJob *self);
const char *skerry_background_job_get_project (SkerryBackgroundJob *self);
SkerryJobStatus skerry_background_job_get_status (SkerryBackgroundJob *self);
/* In microseconds since 1970. The second is 0 while it runs. */
gint64 skerry_background_job_get_started (SkerryBackgroundJob *self);
gint64 skerry_background_job_get_ended (SkerryBackgroundJob *self);
/* -1 while it runs, and if it was cancelled or lost. */
int skerry_background_job_get_exit_status (SkerryBackgroundJob *self);

/* Gives the masked output from @offset on, as valid UTF-8. @start receives the text's own offset, and @end the offset
 * to go on from. If @start is not @offset, earlier output was dropped, and the text replaces what was read before. */
void skerry_background_job_read_async (SkerryBackgroundJob *self, guint64 offset, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data);
char *skerry_background_job_read_finish (SkerryBackgroundJob *self, GAsyncResult *result, guint64 *start, guint64 *end,
                                         GError **error);

/* Ends its process tree as soon as its server can be reached, and keeps the output. The status follows. */
void skerry_background_job_cancel (SkerryBackgroundJob *self);
