#pragma once

#include <glib.h>

/* What a container has used up to one moment. */
typedef struct
{
  gint64 taken;     /* Monotonic microseconds. */
  guint64 cpu_time; /* Nanoseconds. */
  guint64 memory;   /* Bytes, less the file cache that can be dropped. */
  guint64 memory_limit;
} SkerryStats;

/* How many cores were busy between two samples. */
double skerry_stats_get_cores (const SkerryStats *earlier, const SkerryStats *later);
