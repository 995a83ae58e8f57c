#pragma once

#include "commands/jobs/skerry-job.h"

/* Every SkerryJob, as a GListModel with the newest first. Property "n-running". */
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
/* Of one profile, or of all for NULL. */
guint skerry_job_list_count_running (SkerryJobList *self, const char *profile);

/* Deletes the finished jobs with their output, and says how many they were. */
guint skerry_job_list_purge (SkerryJobList *self);
