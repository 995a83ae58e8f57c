#pragma once

#include "base/skerry-progress.h"
#include "commands/skerry-exec-op.h"
#include "link/skerry-process.h"
#include "profiles/skerry-profiles.h"
#include "servers/skerry-server.h"

/* Where one profile's commands for one project run: a container, or a folder on a plain SSH host. Masking, the time
 * limit of a command that is no job, and the jobs' records are the caller's.
 *
 * Construct properties: "server", "profile" (its ID) and "project" (absolute). Property "held".
 * Signal "gone": it was removed or replaced, with everything that ran there. */
#define SKERRY_TYPE_EXECUTOR (skerry_executor_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryExecutor, skerry_executor, SKERRY, EXECUTOR, GObject)

/* Borrowed for the call. To look after jobs, a place is opened with no @profile or @provisions: then nothing is made
 * or replaced, and SKERRY_ERROR_NOT_FOUND says that the jobs are lost. */
typedef struct
{
  SkerryProfileSnapshot *profile;
  SkerryResolvedEnv *resolved_env; /* For the errands that follow. */
  gboolean replace;                /* Even while it is held. */
  gboolean only_running;           /* A stopped container counts as not found. */
  SkerryProgress *progress;        /* May be NULL. */
} SkerryExecutorNeeds;

struct _SkerryExecutorClass
{
  GObjectClass parent_class;

  /* Returns a boolean on @task, which it takes. The server is online. It is called before every errand, also by several
   * callers at once, so it should be quick when there is nothing to do. */
  void (*open) (SkerryExecutor *self, const SkerryExecutorNeeds *needs, GTask *task);
  /* Must not block. Killing the command ends its whole process tree, and so does the end of Skerry. */
  SkerryProcess *(*start) (SkerryExecutor *self, SkerryExecOp exec_op, const char *const *arguments,
                           SkerryProcessFlags flags, GError **error);
};

SkerryServer *skerry_executor_get_server (SkerryExecutor *self);
const char *skerry_executor_get_profile (SkerryExecutor *self);
const char *skerry_executor_get_project (SkerryExecutor *self);

void skerry_executor_open_async (SkerryExecutor *self, const SkerryExecutorNeeds *needs, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_executor_open_finish (SkerryExecutor *self, GAsyncResult *result, GError **error);
SkerryProcess *skerry_executor_start (SkerryExecutor *self, SkerryExecOp exec_op, const char *const *arguments,
                                      SkerryProcessFlags flags, GError **error);

/* Each command and job holds its place, and with it the server. */
void skerry_executor_hold (SkerryExecutor *self);
void skerry_executor_release (SkerryExecutor *self);
guint skerry_executor_count_holds (SkerryExecutor *self);
