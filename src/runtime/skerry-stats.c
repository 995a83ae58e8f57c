#include "runtime/skerry-stats.h"

double
skerry_stats_get_cores (const SkerryStats *earlier, const SkerryStats *later)
{
  if (later->taken <= earlier->taken || later->cpu_time < earlier->cpu_time)
    return 0;
  return (double) (later->cpu_time - earlier->cpu_time) / 1000 / (double) (later->taken - earlier->taken);
}
