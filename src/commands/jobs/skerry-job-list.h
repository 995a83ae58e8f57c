#pragma once

#include "commands/jobs/skerry-job.h"

/* Every SkerryJob, as a GListModel with the newest first. It follows the running jobs, and stores their records and
 * output on a writer thread of its own. SkerryCommandRunner owns it, and it is for the main thread.
 *
 * Property "n-running". */
#define SKERRY_TYPE_JOB_LIST (skerry_job_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJobList, skerry_job_list, SKERRY, JOB_LIST, GObject)

#define SKERRY_JOBS_PAGE_SIZE 20
#define SKERRY_JOBS_MAX_RUNNING 64
/* Past this, the one that ended first is purged. */
#define SKERRY_JOBS_MAX_FINISHED 500

/* Those that run with the newest first, and the others with the last to end first. A job moves between them. */
GListModel *skerry_job_list_get_running (SkerryJobList *self);
GListModel *skerry_job_list_get_finished (SkerryJobList *self);
SkerryJob *skerry_job_list_find (SkerryJobList *self, const char *id);
/* The way into the container of a job that runs in one, else NULL. */
SkerryLink *skerry_job_list_get_link (SkerryJobList *self, SkerryJob *job);
/* Of one profile, or of all for NULL. */
guint skerry_job_list_count_running (SkerryJobList *self, const char *profile);

/* Deletes the finished jobs with their output, and says how many they were. */
guint skerry_job_list_purge (SkerryJobList *self);

/* The rest is for SkerryCommandRunner and its requests. */

/* Loads the stored jobs, and follows none of them yet. */
SkerryJobList *skerry_job_list_new (SkerryStore *store, SkerryProfiles *profiles);
/* Blocks. Stores what is not yet stored, and stops following the jobs. */
void skerry_job_list_close (SkerryJobList *self);

/* To start a job: reserve an ID, record the job, start its process, then follow and add it. After a failure, discard
 * the ID, which deletes whatever was stored. A reserved ID counts towards SKERRY_JOBS_MAX_RUNNING. */
char *skerry_job_list_reserve (SkerryJobList *self, GError **error);
void skerry_job_list_record_async (SkerryJobList *self, SkerryJob *job, GAsyncReadyCallback callback,
                                   gpointer user_data);
gboolean skerry_job_list_record_finish (SkerryJobList *self, GAsyncResult *result, GError **error);
void skerry_job_list_add (SkerryJobList *self, SkerryJob *job);
void skerry_job_list_discard (SkerryJobList *self, const char *id);

/* @secrets are as skerry_job_follower_new() says. */
void skerry_job_list_follow (SkerryJobList *self, SkerryJob *job, SkerryExecutor *executor, SkerrySecrets *secrets);
gboolean skerry_job_list_is_followed (SkerryJobList *self, SkerryJob *job);
