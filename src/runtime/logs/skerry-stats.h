#pragma once

#include "runtime/docker/skerry-docker.h"

/* What a container has used up to one moment. */
typedef struct
{
  gint64 taken;     /* Monotonic microseconds. */
  guint64 cpu_time; /* Nanoseconds. */
  guint64 memory;   /* Bytes, less the file cache that can be dropped. */
  guint64 memory_limit;
} SkerryStats;

void skerry_stats_sample_async (SkerryDocker *docker, const char *container, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_stats_sample_finish (SkerryDocker *docker, GAsyncResult *result, SkerryStats *stats, GError **error);

void skerry_stats_parse (JsonObject *reply, SkerryStats *stats);
/* How many cores were busy between two samples. */
double skerry_stats_get_cores (const SkerryStats *earlier, const SkerryStats *later);
