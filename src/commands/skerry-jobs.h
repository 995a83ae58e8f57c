#pragma once

#include "commands/skerry-background-job.h"

/* Every SkerryBackgroundJob, as a GListModel with the newest first. Property "n-running". */
#define SKERRY_TYPE_JOBS (skerry_jobs_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJobs, skerry_jobs, SKERRY, JOBS, GObject)

#define SKERRY_JOBS_PAGE_SIZE 20
#define SKERRY_JOBS_MAX_RUNNING 64
/* Past this, the one that ended first is purged. */
#define SKERRY_JOBS_MAX_FINISHED 500

/* Those that run with the newest first, and the others with the last to end first. A job moves between them. */
GListModel *skerry_jobs_get_running (SkerryJobs *self);
GListModel *skerry_jobs_get_finished (SkerryJobs *self);
SkerryBackgroundJob *skerry_jobs_find (SkerryJobs *self, const char *id);
/* Of one profile, or of all for NULL. */
guint skerry_jobs_count_running (SkerryJobs *self, const char *profile);

/* Deletes the finished jobs with their output, and says how many they were. */
guint skerry_jobs_purge (SkerryJobs *self);
