#pragma once

#include "runtime/disks/skerry-footprint.h"
#include "runtime/disks/skerry-write-counts.h"

/* Works out from the kernel's counts who may have made a disk's free space fall. It only calculates. */

typedef enum
{
  SKERRY_BLAME_NOBODY,
  SKERRY_BLAME_CERTAIN,  /* It was the one suspect. */
  SKERRY_BLAME_DOUBTFUL, /* It may have been any of the suspects, which only pausing them can show. */
} SkerryBlame;

/* @fall bytes went between @before and @after. Adds some of @footprints to @suspects, the likeliest first. With
 * @is_last_chance, what other programs wrote excuses nobody, since that may have gone to another disk. */
SkerryBlame skerry_disk_blame (GPtrArray *footprints, const SkerryWriteCounts *before, const SkerryWriteCounts *after,
                               gint64 fall, gboolean is_last_chance, GPtrArray *suspects);
