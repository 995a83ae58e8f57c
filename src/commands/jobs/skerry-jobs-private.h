#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "commands/skerry-executor.h"

#define SKERRY_JOB_RECORD_KIND "job"

typedef struct _SkerryJobFollower SkerryJobFollower;

/* Signal "changed" (gboolean at_once): there is something to store. */
struct _SkerryJob
{
  GObject parent_instance;

  char *id;
  char *command;
  char *title;
  char *profile;
  char *project;
  char *server;
  SkerryJobStatus status;
  gint64 started;
  gint64 ended;
  int exit_status;
  gboolean cancelling;

  GByteArray *output;   /* NULL while its file is all there is. */
  guint64 output_start; /* The offset of that, or of the file's. */
  guint output_timeout;

  SkerryJobFollower *follower; /* Until it is over and stored. */
};

/* skerry-background-job.c */
char *skerry_job_id_new (void);
SkerryJob *skerry_job_new (const char *id, SkerryExecutor *executor, const char *const *argv, SkerrySecrets *secrets);
SkerryJob *skerry_job_from_json (const char *id, JsonObject *record);
JsonObject *skerry_job_to_json (SkerryJob *self);
void skerry_job_end (SkerryJob *self, SkerryJobStatus status, int exit_status, gint64 time);

/* skerry-job-output.c */
char *skerry_job_dup_output_path (const char *id);
/* Drops the output. What comes next is at @offset or, to leave a gap, later. */
void skerry_job_restart_output (SkerryJob *self, guint64 offset);
void skerry_job_add_output (SkerryJob *self, const guint8 *data, gsize length);
/* What its file should hold, or NULL if it does. */
GBytes *skerry_job_pack_output (SkerryJob *self);

/* skerry-job-follower.c: brings a running job's output and outcome from its place, and holds that meanwhile. Without
 * @secrets, it recalls those that the job holds. */
SkerryJobFollower *skerry_job_follower_new (SkerryJob *job, SkerryExecutor *executor, SkerryProfiles *profiles,
                                            SkerrySecrets *secrets);
void skerry_job_follower_send_cancel (SkerryJobFollower *self);
void skerry_job_follower_stop (SkerryJobFollower *self);
/* With @forget, the place no longer needs to keep the job. */
void skerry_job_follower_free (SkerryJobFollower *self, gboolean forget);

/* skerry-jobs.c */
SkerryJobList *skerry_job_list_new (SkerryStore *store, SkerryProfiles *profiles);
/* Stores what is not yet stored, and follows no job any more. Blocks. */
void skerry_job_list_close (SkerryJobList *self);
/* For a job that is on record. */
void skerry_job_list_add (SkerryJobList *self, SkerryJob *job);
/* Deletes whatever there is of a job that did not start. */
void skerry_job_list_discard (SkerryJobList *self, const char *id);
