#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "commands/skerry-executor-pool.h"
#include "commands/skerry-profile-image.h"
#include "commands/skerry-run.h"
#include "gateway/guard/skerry-guard.h"
#include "profiles/skerry-profiles.h"
#include "servers/skerry-servers.h"

/* Runs commands in one sandbox for each profile and project folder. Profiles are named by their IDs. It follows the
 * profiles by itself: turning one off cancels its jobs, and deleting one removes its containers and loses its jobs.
 * SkerryService owns it, and it is for the main thread.
 *
 * Property "busy": a command, or a job that needs the network guard, would suffer if Skerry quit.
 * Signal "guard-added" (const char *profile, SkerryGuard). */
#define SKERRY_TYPE_COMMAND_RUNNER (skerry_command_runner_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandRunner, skerry_command_runner, SKERRY, COMMAND_RUNNER, GObject)

/* @shared_rules are the host rules of all sandboxes. */
SkerryCommandRunner *skerry_command_runner_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store,
                                                SkerryKeyring *keyring, SkerryHostRules *shared_rules);
/* Blocks. Before Skerry quits: gives up preparing images, and saves what the jobs have printed. Jobs go on. */
void skerry_command_runner_close (SkerryCommandRunner *self);

SkerryJobList *skerry_command_runner_get_jobs (SkerryCommandRunner *self);
SkerryExecutorPool *skerry_command_runner_get_executors (SkerryCommandRunner *self);
gboolean skerry_command_runner_get_busy (SkerryCommandRunner *self);
/* Both live as long as the profile. One guard serves all of its guarded containers. */
SkerryProfileImage *skerry_command_runner_get_image (SkerryCommandRunner *self, const char *profile);
SkerryGuard *skerry_command_runner_get_guard (SkerryCommandRunner *self, const char *profile);

/* A reference to the history of a profile's commands in a project, on its present server, or to that of a job. NULL if
 * they have not worked on a private copy. */
SkerryHistory *skerry_command_runner_dup_history (SkerryCommandRunner *self, const char *profile, const char *project);
SkerryHistory *skerry_command_runner_dup_job_history (SkerryCommandRunner *self, SkerryJob *job);

/* Both fail with SKERRY_ERROR_CONFLICT if the profile is off, or if the container must be replaced while something runs
 * there and the options do not allow that. Cancelling ends the command's process tree. */
void skerry_command_runner_run_async (SkerryCommandRunner *self, const SkerryRunOptions *options,
                                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryRunResult *skerry_command_runner_run_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error);
/* Finishes once the job runs and is on record. */
void skerry_command_runner_start_job_async (SkerryCommandRunner *self, const SkerryRunOptions *options,
                                            GCancellable *cancellable, GAsyncReadyCallback callback,
                                            gpointer user_data);
SkerryJob *skerry_command_runner_start_job_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error);
/* The user has been warned: the profile's next use may replace a container, and lose the jobs that run there now. */
void skerry_command_runner_allow_replacing (SkerryCommandRunner *self, const char *profile);

/* Gives what `uname`, `id`, `node -v` and `python3 -V` print in a sandbox without a project, also while the profile is
 * off. */
void skerry_command_runner_test_async (SkerryCommandRunner *self, const char *profile, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data);
char *skerry_command_runner_test_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error);

/* These end with skerry_command_runner_finish(), and work while the profile is off. */

/* Pulls and builds the profile's image. Its SkerryProfileImage shows how that goes. */
void skerry_command_runner_prepare_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                          gpointer user_data);
/* Erases the profile's persistent folder, also under sandboxes that run. */
void skerry_command_runner_empty_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                        gpointer user_data);
/* Removes every command container on every server that answers, and no agent sandbox. Running jobs are lost. A copy
 * with changes that cannot come out stays, and then this fails. */
void skerry_command_runner_remove_containers_async (SkerryCommandRunner *self, GAsyncReadyCallback callback,
                                                    gpointer user_data);
gboolean skerry_command_runner_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error);
