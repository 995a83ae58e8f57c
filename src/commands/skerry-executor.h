#pragma once

#include "base/skerry-progress.h"
#include "commands/skerry-exec-op.h"
#include "commands/skerry-profile-image.h"
#include "gateway/guard/skerry-guard.h"
#include "link/skerry-link.h"
#include "profiles/skerry-profiles.h"
#include "runtime/disks/skerry-footprint.h"
#include "servers/skerry-server.h"
#include "workspace/history/skerry-history.h"

/* Where one profile's commands for one project run: a container, or a folder on a plain SSH host. It only starts
 * processes. The caller masks their output, enforces the time limit of a command that is no job, and records jobs.
 *
 * It is for the main thread, and comes from a SkerryExecutorPool. It may be freed whenever it is not held and has no
 * task under way, so a subclass must be able to find its container again.
 *
 * Construct properties: "server", "profile" (its ID) and "project" (an absolute path, or one of the words below).
 * Property "held". Signal "gone": its container was removed or replaced, with everything that ran there.
 * Signal "host-judged" (SkerryHostVisit, SkerryVerdict): the guard's "judged", for connections from its container. */
#define SKERRY_TYPE_EXECUTOR (skerry_executor_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryExecutor, skerry_executor, SKERRY, EXECUTOR, GObject)

/* In place of a project, for containers that serve one purpose and are then removed. */
#define SKERRY_PROJECT_FOR_TEST "test"
#define SKERRY_PROJECT_FOR_EMPTYING "emptying"

/* Borrowed for the call. To follow a job, an executor is opened without a profile or environment. Nothing is then
 * created or replaced, and SKERRY_ERROR_NOT_FOUND means that the job is lost. */
typedef struct
{
  SkerryProfileSnapshot *profile;
  SkerryResolvedEnv *resolved_env; /* For the processes that are started next. */
  GPtrArray *shared_folders;       /* SkerrySharedFolder, resolved. It is set whenever the profile is. */
  gboolean replace;                /* An outdated container is replaced even while the executor is held. */
  gboolean allow_reset;            /* The user has agreed to lose the home folder even if the profile is in doubt. */
  gboolean profiles_unreadable;    /* So this one may only stand in for the administrator's with the same ID. */
  gint64 database;                 /* The ID of the store that the profile is from. */
  gboolean only_running;           /* A stopped container counts as not found. */
  SkerryProgress *progress;        /* May be NULL. */
} SkerryExecutorNeeds;

/* The functions below say what each method does. A method with a @task takes it and returns a boolean on it, and such
 * methods run one at a time, in the order of the calls. */
struct _SkerryExecutorClass
{
  GObjectClass parent_class;

  void (*open) (SkerryExecutor *self, const SkerryExecutorNeeds *needs, GTask *task);
  SkerryProcess *(*start) (SkerryExecutor *self, SkerryExecOp exec_op, const char *const *arguments,
                           SkerryProcessFlags flags, GError **error);
  void (*remove) (SkerryExecutor *self, GTask *task);
  void (*retire) (SkerryExecutor *self, GTask *task);

  /* An executor without containers leaves these NULL. */
  void (*set_profile) (SkerryExecutor *self, SkerryProfileImage *image, SkerryGuard *guard, SkerryTokens *tokens,
                       guint lifetime);
  SkerryHistory *(*get_history) (SkerryExecutor *self);
  SkerryLink *(*get_link) (SkerryExecutor *self);
  SkerryFootprint *(*dup_footprint) (SkerryExecutor *self);
  void (*bring_out) (SkerryExecutor *self, GTask *task);
  void (*clean_up) (SkerryExecutor *self, GTask *task);
  void (*empty_volume) (SkerryExecutor *self, const char *volume, GTask *task);
};

SkerryServer *skerry_executor_get_server (SkerryExecutor *self);
const char *skerry_executor_get_profile (SkerryExecutor *self);
const char *skerry_executor_get_project (SkerryExecutor *self);

/* Gives it the profile's image, network guard, tokens and idle lifetime in seconds. It is called whenever they may have
 * changed, and never while the profile is unknown. */
void skerry_executor_set_profile (SkerryExecutor *self, SkerryProfileImage *image, SkerryGuard *guard,
                                  SkerryTokens *tokens, guint lifetime);

/* Makes it ready to start processes. The server must be online. It is called before every process, also by several
 * callers at once, so it is quick when there is nothing to do. */
void skerry_executor_open_async (SkerryExecutor *self, const SkerryExecutorNeeds *needs, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_executor_open_finish (SkerryExecutor *self, GAsyncResult *result, GError **error);
/* While it is open: its history, or NULL if its commands work on the project itself, which has no undo. */
SkerryHistory *skerry_executor_get_history (SkerryExecutor *self);
/* The way into its container, which may not be connected. NULL for an executor without containers. */
SkerryLink *skerry_executor_get_link (SkerryExecutor *self);
/* Returns at once. Killing the process ends its whole tree, and so does the end of Skerry. */
SkerryProcess *skerry_executor_start (SkerryExecutor *self, SkerryExecOp exec_op, const char *const *arguments,
                                      SkerryProcessFlags flags, GError **error);

/* These end with skerry_executor_finish(). Without a @callback, a failure is logged. */

/* Brings out the changes that wait in its copy, whatever has become of its container. */
void skerry_executor_bring_out_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data);
/* Removes all that it has on the server but the persistent folder, even while it is held. A copy with changes that
 * cannot come out stays, which is a failure. */
void skerry_executor_remove_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data);
/* The same, but it does nothing if the executor is held when its turn comes. */
void skerry_executor_retire_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data);
/* Removes the network of a stopped container, and the remains of one that is gone, and brings their changes out. It
 * removes everything if the project was deleted or has long been unused. It does nothing while held. */
void skerry_executor_clean_up_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data);
/* Erases the persistent folder in @volume. */
void skerry_executor_empty_volume_async (SkerryExecutor *self, const char *volume, GAsyncReadyCallback callback,
                                         gpointer user_data);
gboolean skerry_executor_finish (SkerryExecutor *self, GAsyncResult *result, GError **error);

/* More commands at once would use up the link's streams, and leave none for their connections. */
#define SKERRY_EXECUTOR_MAX_COMMANDS 64
/* Calls @admitted once fewer than that many are admitted, which may be at once. Each must then be dismissed. */
void skerry_executor_admit (SkerryExecutor *self, GSourceOnceFunc admitted, gpointer user_data);
void skerry_executor_dismiss (SkerryExecutor *self);
gboolean skerry_executor_is_full (SkerryExecutor *self);

/* Each command and job holds its executor, and with it the server. A holder also keeps a reference. Signal
 * "holds-changed". */
void skerry_executor_hold (SkerryExecutor *self);
void skerry_executor_release (SkerryExecutor *self);
guint skerry_executor_count_holds (SkerryExecutor *self);

/* Whether the user has agreed to lose what runs there now. The last release resets it. */
gboolean skerry_executor_get_replaceable (SkerryExecutor *self);
void skerry_executor_set_replaceable (SkerryExecutor *self, gboolean replaceable);

/* NULL while it has no link to a container. Signal "footprint-changed". */
SkerryFootprint *skerry_executor_dup_footprint (SkerryExecutor *self);
/* Why its container was paused or stopped for filling a disk, or NULL. While it is paused, opening fails with these
 * words; an opening that succeeds clears them. Signal "disk-pause-changed". */
const char *skerry_executor_get_disk_pause (SkerryExecutor *self);
void skerry_executor_set_disk_pause (SkerryExecutor *self, const char *message);
/* Something there is being ended, which a paused container cannot do. Emits "resume-wanted" if it is paused. */
void skerry_executor_want_resume (SkerryExecutor *self);
