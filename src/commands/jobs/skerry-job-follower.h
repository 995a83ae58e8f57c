#pragma once

#include "commands/jobs/skerry-job.h"

/* Brings a running job's output and outcome from its executor, which it holds meanwhile, and tries again whenever the
 * connection drops. A sandbox that does not answer holds up nothing but this job, which counts as running until it
 * does. The job ends only once its changes have come out. SkerryJobList owns the followers, and they are for the main
 * thread. */
typedef struct _SkerryJobFollower SkerryJobFollower;

/* @job is borrowed until the follower is stopped. With @secrets to mask, the job has just started, and the follower
 * takes over its turn. Otherwise it looks up those that the job holds, and joins the turn. */
SkerryJobFollower *skerry_job_follower_new (SkerryJob *job, SkerryExecutor *executor, SkerryProfiles *profiles,
                                            SkerrySecrets *secrets);
SkerryExecutor *skerry_job_follower_get_executor (SkerryJobFollower *self);
/* Ends the job's process tree. While the job is cancelling, the follower repeats this after each reconnection. */
void skerry_job_follower_send_cancel (SkerryJobFollower *self);
/* Deletes the job's spool in the sandbox. It also works after a stop. */
void skerry_job_follower_delete_spool (SkerryJobFollower *self);
/* Stops following and releases the executor. The job itself goes on. Freeing also stops. */
void skerry_job_follower_stop (SkerryJobFollower *self);
void skerry_job_follower_free (SkerryJobFollower *self);
