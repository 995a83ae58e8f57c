#pragma once

#include "runtime/logs/skerry-log-line.h"
#include "runtime/skerry-runtime.h"

/* Rewrites lines on the thread that reads them, before anybody sees them. */
typedef struct _SkerryLogFilter SkerryLogFilter;
struct _SkerryLogFilter
{
  gboolean (*prepare) (SkerryLogFilter *self, GCancellable *cancellable, GError **error);
  void (*apply) (SkerryLogFilter *self, GPtrArray *lines, gboolean is_last);
  void (*free) (SkerryLogFilter *self);
};

/* The last @tail lines of a container's log, as a GPtrArray of SkerryLogLine. It takes @filter. */
void skerry_logs_fetch_async (SkerryRuntime *runtime, const char *container, guint tail, SkerryLogFilter *filter,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GPtrArray *skerry_logs_fetch_finish (SkerryRuntime *runtime, GAsyncResult *result, GError **error);

/* Gets a batch of SkerryLogLine on the main loop, five times a second at most and never once cancelled. The first comes
 * when the runtime has answered, and any may be empty. */
typedef void (*SkerryLogLinesFunc) (GPtrArray *lines, gpointer user_data);

/* The same lines and then each new one, until the container stops. Both functions get @user_data. */
void skerry_logs_follow_async (SkerryRuntime *runtime, const char *container, guint tail, SkerryLogFilter *filter,
                               SkerryLogLinesFunc lines_func, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data);
gboolean skerry_logs_follow_finish (SkerryRuntime *runtime, GAsyncResult *result, GError **error);
