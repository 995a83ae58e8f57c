#pragma once

#include "commands/skerry-executor-pool.h"

/* Decides what is removed from the servers, of all that commands leave there. SkerryCommandRunner owns it, and it is
 * for the main thread.
 *
 * It removes a profile's containers only on evidence that the profile has left that server: the user deleted or moved
 * the profile, or the administrator's file puts it elsewhere. A profile that is merely unknown is no such evidence,
 * since the database or the administrator's file may be unreadable for a while. Each departure is stored until the
 * server has been seen clean, because the server may be off and Skerry may quit first. */
#define SKERRY_TYPE_COMMAND_CLEANUP (skerry_command_cleanup_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandCleanup, skerry_command_cleanup, SKERRY, COMMAND_CLEANUP, GObject)

SkerryCommandCleanup *skerry_command_cleanup_new (SkerryExecutorPool *executors, SkerryProfiles *profiles,
                                                  SkerryServers *servers, SkerryStore *store);
/* From now on it removes nothing. Call it before quitting releases the executors of jobs that go on. */
void skerry_command_cleanup_close (SkerryCommandCleanup *self);

/* The user has moved @profile away from the server with the ID @server. What it has there goes once it is idle. */
void skerry_command_cleanup_profile_moved (SkerryCommandCleanup *self, const char *profile, const char *server);
/* The user has deleted @profile, which was on @server. Its containers go at once, also while they are in use. */
void skerry_command_cleanup_profile_deleted (SkerryCommandCleanup *self, const char *profile, const char *server);
/* @profile uses @server now, which cancels an earlier departure from there. */
void skerry_command_cleanup_profile_present (SkerryCommandCleanup *self, const char *profile, const char *server);
gboolean skerry_command_cleanup_has_departed (SkerryCommandCleanup *self, const char *profile, const char *server);

/* Retires @executor if it is no longer needed. Otherwise it cleans up after it, as skerry_executor_clean_up_async()
 * says. */
void skerry_command_cleanup_sweep_executor (SkerryCommandCleanup *self, SkerryExecutor *executor);
/* Does that for everything that commands have on @server, if its engine is connected. It is repeated every hour. */
void skerry_command_cleanup_sweep (SkerryCommandCleanup *self, SkerryServer *server);

/* Removes every command container on every server that answers, whatever its profile. It returns a boolean on @task,
 * which it takes, and sets the task's data. */
void skerry_command_cleanup_remove_all (SkerryCommandCleanup *self, GTask *task);
