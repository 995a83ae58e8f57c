#pragma once

#include "commands/container/skerry-command-copies.h"
#include "store/skerry-keyring.h"

/* Makes executors, and sees to it that there is never more than one for a server, profile and project. It keeps an
 * executor alive only when asked to; any other is freed with its last user. SkerryCommandRunner owns the pool, and it
 * is for the main thread.
 *
 * Signals "created" (SkerryExecutor), and "released" (SkerryExecutor) when the last hold on one has ended. */
#define SKERRY_TYPE_EXECUTOR_POOL (skerry_executor_pool_get_type ())
G_DECLARE_FINAL_TYPE (SkerryExecutorPool, skerry_executor_pool, SKERRY, EXECUTOR_POOL, GObject)

SkerryExecutorPool *skerry_executor_pool_new (SkerryKeyring *keyring, SkerryCommandCopies *copies);
SkerryCommandCopies *skerry_executor_pool_get_copies (SkerryExecutorPool *self);

/* Returns a new reference to the executor, which is made if there is none. */
SkerryExecutor *skerry_executor_pool_obtain (SkerryExecutorPool *self, SkerryServer *server, const char *profile,
                                             const char *project);
/* The executors that exist now, each with a reference. A NULL @server or @profile matches all. */
GPtrArray *skerry_executor_pool_list (SkerryExecutorPool *self, SkerryServer *server, const char *profile);

/* A kept executor stays linked to its container between commands. */
void skerry_executor_pool_keep (SkerryExecutorPool *self, SkerryExecutor *executor);
void skerry_executor_pool_drop (SkerryExecutorPool *self, SkerryExecutor *executor);
