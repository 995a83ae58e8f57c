#pragma once

#include <json-glib/json-glib.h>

#include "base/skerry-progress.h"
#include "runtime/logs/skerry-log-line.h"
#include "runtime/skerry-exec.h"
#include "runtime/skerry-group-spec.h"
#include "runtime/skerry-group.h"
#include "runtime/skerry-runtime-info.h"
#include "runtime/skerry-stats.h"
#include "runtime/skerry-tar.h"

/* A connection to something that runs containers, such as Docker. It makes, starts, stops and lists groups, and opens
 * byte streams into their containers. Only its subclass knows how that is said to the other side.
 *
 * It never changes, so any thread may use it. A SkerryEngine holds the one in use, and makes another after the
 * connection was lost. A runtime that does not answer is SKERRY_ERROR_UNAVAILABLE, and no call waits for it without
 * limit unless it can be cancelled. Calls that make or remove something cannot be cancelled, so that their outcome is
 * always known. */
#define SKERRY_TYPE_RUNTIME (skerry_runtime_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryRuntime, skerry_runtime, SKERRY, RUNTIME, GObject)

typedef enum
{
  SKERRY_LIST_CONTAINERS,
  SKERRY_LIST_RESOURCES, /* Slower: it also finds networks, and command sandboxes of which no container is left. */
} SkerryListDepth;

typedef enum
{
  SKERRY_START_NONE = 0,
  SKERRY_START_WITH_NETWORK = 1 << 0, /* The group was made with a network, which is made again if it is gone. */
  /* Something else started the main container. Sidecars are brought back into its network namespace, but one that has
   * stopped since then is left stopped. */
  SKERRY_START_REJOIN = 1 << 1,
} SkerryStartFlags;

typedef enum
{
  SKERRY_BUILD_NONE = 0,
  /* It runs a project's code, so it gets neither this computer's network nor the password of its proxy. */
  SKERRY_BUILD_UNTRUSTED = 1 << 0,
  SKERRY_BUILD_OFFLINE = 1 << 1,
} SkerryBuildFlags;

typedef struct
{
  enum
  {
    SKERRY_EVENT_CHANGED,
    SKERRY_EVENT_STARTED,
    SKERRY_EVENT_OUT_OF_MEMORY,
  } kind;
  const char *group; /* The ID of an agent sandbox, or "" if the runtime cannot tell. */
  gint64 time;       /* In microseconds since 1970. */
} SkerryRuntimeEvent;

typedef void (*SkerryRuntimeEventFunc) (const SkerryRuntimeEvent *event, gpointer user_data);
/* Takes @lines, an array of SkerryLogLine. The first call comes as soon as the runtime has answered. */
typedef void (*SkerryLogSinkFunc) (GPtrArray *lines, gboolean is_last, gpointer user_data);

typedef void (*SkerryVolumeSizeFunc) (const char *name, guint64 size, gpointer user_data);

/* Each method does what the function of its name below says, and all but get_info() and watch() block. */
struct _SkerryRuntimeClass
{
  GObjectClass parent_class;

  const SkerryRuntimeInfo *(*get_info) (SkerryRuntime *self);
  gboolean (*ping) (SkerryRuntime *self, GCancellable *cancellable, GError **error);

  gboolean (*has_image) (SkerryRuntime *self, const char *name, GCancellable *cancellable);
  gboolean (*pull_image) (SkerryRuntime *self, const char *name, SkerryProgress *progress, GCancellable *cancellable,
                          GError **error);
  gboolean (*build_image) (SkerryRuntime *self, const char *name, GBytes *context, SkerryBuildFlags flags,
                           SkerryProgress *progress, GCancellable *cancellable, GError **error);
  JsonObject *(*dup_image_config) (SkerryRuntime *self, const char *name, GCancellable *cancellable, GError **error);
  gboolean (*remove_image) (SkerryRuntime *self, const char *name, GError **error);

  GHashTable *(*list_groups) (SkerryRuntime *self, SkerryGroupKind kind, SkerryListDepth depth,
                              GCancellable *cancellable, GError **error);
  SkerryGroup *(*fetch_group) (SkerryRuntime *self, SkerryGroupKey *key, GError **error);
  char *(*create_group) (SkerryRuntime *self, const SkerryGroupSpec *spec, GError **error);
  gboolean (*start_group) (SkerryRuntime *self, const SkerryGroup *group, const char *generation,
                           SkerryStartFlags flags, GError **error);
  gboolean (*stop_group) (SkerryRuntime *self, const SkerryGroup *group, GError **error);
  /* Only for a runtime with SKERRY_RUNTIME_PAUSES. */
  gboolean (*pause_group) (SkerryRuntime *self, const SkerryGroup *group, gboolean paused, GError **error);
  gboolean (*remove_containers) (SkerryRuntime *self, const SkerryGroup *group, const char *kept, GError **error);
  gboolean (*remove_network) (SkerryRuntime *self, const SkerryGroupKey *key, GError **error);
  gboolean (*release_network) (SkerryRuntime *self, const SkerryGroupKey *key, GError **error);
  gboolean (*has_volume) (SkerryRuntime *self, const char *name, gboolean *exists, GError **error);
  gboolean (*remove_volumes) (SkerryRuntime *self, const SkerryGroupKey *key, const char *kept, GError **error);
  gboolean (*remove_volume) (SkerryRuntime *self, const char *name, char **user_image, GError **error);
  gboolean (*measure_volumes) (SkerryRuntime *self, SkerryVolumeSizeFunc func, gpointer user_data,
                               GCancellable *cancellable, GError **error);

  gint64 (*get_start_time) (SkerryRuntime *self, const char *container);
  gboolean (*put_files) (SkerryRuntime *self, const char *container, const SkerryTarEntry *files, gsize n_files,
                         GError **error);
  gboolean (*read_file) (SkerryRuntime *self, const char *container, const char *path, GBytes **content,
                         GError **error);
  GStrv (*dup_image_environment) (SkerryRuntime *self, const char *container, GError **error);
  SkerryExec *(*exec) (SkerryRuntime *self, const char *container, const SkerryExecOptions *options,
                       GCancellable *cancellable, GError **error);
  gboolean (*read_log) (SkerryRuntime *self, const char *container, guint tail, gboolean follow, SkerryLogSinkFunc sink,
                        gpointer user_data, GCancellable *cancellable, GError **error);
  gboolean (*sample) (SkerryRuntime *self, const char *container, SkerryStats *stats, GCancellable *cancellable,
                      GError **error);
  /* Takes @task, and returns a boolean on it. A runtime without events of its own polls. */
  void (*watch) (SkerryRuntime *self, SkerryRuntimeEventFunc func, gpointer user_data, GTask *task);
};

const SkerryRuntimeInfo *skerry_runtime_get_info (SkerryRuntime *self);
/* Blocks. Whether it still answers. */
gboolean skerry_runtime_ping (SkerryRuntime *self, GCancellable *cancellable, GError **error);

/* Images */

/* Blocks. */
gboolean skerry_runtime_has_image (SkerryRuntime *self, const char *name, GCancellable *cancellable);
/* Blocks. Does nothing if it has the image. @progress may be NULL. */
gboolean skerry_runtime_pull_image (SkerryRuntime *self, const char *name, SkerryProgress *progress,
                                    GCancellable *cancellable, GError **error);
/* Blocks. Pulls @base first. @context is an archive with the Dockerfile and the files that it copies. */
gboolean skerry_runtime_build_image (SkerryRuntime *self, const char *name, const char *base, GBytes *context,
                                     SkerryProgress *progress, GCancellable *cancellable, GError **error);
/* Blocks. The same with @flags, for a Dockerfile whose images the runtime has already. */
gboolean skerry_runtime_build_image_full (SkerryRuntime *self, const char *name, GBytes *context,
                                          SkerryBuildFlags flags, SkerryProgress *progress, GCancellable *cancellable,
                                          GError **error);
/* Blocks. What an image that it has says of itself, as the `config` of the OCI image format: User, Labels and so on. */
JsonObject *skerry_runtime_dup_image_config (SkerryRuntime *self, const char *name, GCancellable *cancellable,
                                             GError **error);
/* Blocks. Says whether the image is gone afterwards. One that a container uses stays. */
gboolean skerry_runtime_remove_image (SkerryRuntime *self, const char *name);

/* Groups. Removing what is gone already is no error. */

/* Blocks. A table of SkerryGroup by ID. It has every agent sandbox, whoever made it, but of the other kinds only this
 * Skerry's. */
GHashTable *skerry_runtime_list_groups (SkerryRuntime *self, SkerryGroupKind kind, SkerryListDepth depth,
                                        GCancellable *cancellable, GError **error);
/* Blocks. A group that the runtime does not have comes without containers. */
SkerryGroup *skerry_runtime_fetch_group (SkerryRuntime *self, SkerryGroupKey *key, GError **error);
/* Blocks. Makes the volumes and the network that are missing, and the containers, beside any of other generations. It
 * starts nothing, and returns the ID of the main container. What it made before a failure stays. */
char *skerry_runtime_create_group (SkerryRuntime *self, const SkerryGroupSpec *spec, GError **error);
/* Blocks. Starts or resumes the containers of @generation, whose main container @group must have. */
gboolean skerry_runtime_start_group (SkerryRuntime *self, const SkerryGroup *group, const char *generation,
                                     SkerryStartFlags flags, GError **error);
/* Blocks. Stops the containers of every generation. Sidecars get time to finish writing. */
gboolean skerry_runtime_stop_group (SkerryRuntime *self, const SkerryGroup *group, GError **error);
/* Blocks. Pauses or resumes those of the containers that @group has as up. It is for use in haste, so @group may be
 * out of date. */
gboolean skerry_runtime_pause_group (SkerryRuntime *self, const SkerryGroup *group, gboolean paused, GError **error);
/* Blocks. Stops and removes the containers, except those of the generation @kept (or NULL). */
gboolean skerry_runtime_remove_containers (SkerryRuntime *self, const SkerryGroup *group, const char *kept,
                                           GError **error);
/* Blocks. For a group that has no container with a network. */
gboolean skerry_runtime_remove_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error);
/* Blocks. For a group that is stopped: gives up its network until the next start, if the runtime has few of them. */
gboolean skerry_runtime_release_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error);
/* Blocks. */
gboolean skerry_runtime_has_volume (SkerryRuntime *self, const char *name, gboolean *exists, GError **error);
/* Blocks. Removes the group's volumes that no container mounts, except the one named @kept (or NULL). */
gboolean skerry_runtime_remove_volumes (SkerryRuntime *self, const SkerryGroupKey *key, const char *kept,
                                        GError **error);
/* Blocks. If a container mounts the volume, it stays, and @user_image receives that container's image. */
gboolean skerry_runtime_remove_volume (SkerryRuntime *self, const char *name, char **user_image, GError **error);
/* Blocks. Tells @func the bytes in each volume that it has. */
gboolean skerry_runtime_measure_volumes (SkerryRuntime *self, SkerryVolumeSizeFunc func, gpointer user_data,
                                         GCancellable *cancellable, GError **error);

/* Containers */

/* Blocks. Since when it runs, in microseconds since 1970; 0 if it does not, or if the runtime does not say. */
gint64 skerry_runtime_get_start_time (SkerryRuntime *self, const char *container);
/* Blocks. @files have absolute paths. In a container that does not run, they are in place before it next does. */
gboolean skerry_runtime_put_files (SkerryRuntime *self, const char *container, const SkerryTarEntry *files,
                                   gsize n_files, GError **error);
/* Blocks. Reads a file of a container that need not run. @content is left NULL if there is no regular file of at most
 * SKERRY_TAR_MAX_FILE bytes at @path. */
gboolean skerry_runtime_read_file (SkerryRuntime *self, const char *container, const char *path, GBytes **content,
                                   GError **error);
/* Blocks. The variables that a container's image sets, as NAME=VALUE. */
GStrv skerry_runtime_dup_image_environment (SkerryRuntime *self, const char *container, GError **error);

/* Starts a command in a running container, as its user. The first form blocks. */
SkerryExec *skerry_runtime_exec (SkerryRuntime *self, const char *container, const SkerryExecOptions *options,
                                 GCancellable *cancellable, GError **error);
void skerry_runtime_exec_async (SkerryRuntime *self, const char *container, const char *const *argv,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryExec *skerry_runtime_exec_finish (SkerryRuntime *self, GAsyncResult *result, GError **error);

/* Blocks. Runs a command to its end, feeding it @input and writing its standard output to @output (either may be
 * NULL). The container decides how much it prints, so @output should have a fixed size. After @seconds this gives up
 * with G_IO_ERROR_TIMED_OUT. An exit status other than 0 is SKERRY_ERROR_FAILED, with the start of its standard error
 * as the message. */
gboolean skerry_runtime_run (SkerryRuntime *self, const char *container, const char *const *argv, GInputStream *input,
                             GOutputStream *output, guint seconds, GCancellable *cancellable, GError **error);
/* Blocks. The same for streams of any length: it gives up only when next to nothing has moved for @idle_seconds. So
 * @output must set a limit of its own. */
gboolean skerry_runtime_stream (SkerryRuntime *self, const char *container, const char *const *argv,
                                GInputStream *input, GOutputStream *output, guint idle_seconds,
                                GCancellable *cancellable, GError **error);

/* Blocks. Gives @sink the last @tail lines of the log, and with @follow each new one until the container stops. */
gboolean skerry_runtime_read_log (SkerryRuntime *self, const char *container, guint tail, gboolean follow,
                                  SkerryLogSinkFunc sink, gpointer user_data, GCancellable *cancellable,
                                  GError **error);

void skerry_runtime_sample_async (SkerryRuntime *self, const char *container, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_runtime_sample_finish (SkerryRuntime *self, GAsyncResult *result, SkerryStats *stats, GError **error);

/* Tells @func, on the main loop, whenever a container of an agent sandbox has changed since Skerry connected. It
 * finishes when the events end, which they may do while the runtime still answers. @func is not called once it is
 * cancelled. Both get @user_data. */
void skerry_runtime_watch_async (SkerryRuntime *self, SkerryRuntimeEventFunc func, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_runtime_watch_finish (SkerryRuntime *self, GAsyncResult *result, GError **error);
