#pragma once

#include "runtime/disks/skerry-footprint.h"

/* Watches the disks to which the sandboxes of one runtime can write, and pauses a sandbox that is about to fill one. No
 * event tells of free space, so a worker reads it, the less often the more there is. Use it on the main thread.
 *
 * Signal "trial" (const char *group, gboolean begins): a sandbox is paused for a moment, to see whether it is the one.
 * Signal "paused" (SkerryGroupKey *, const char *folder, guint64 free, gboolean stopped): one was filling the disk that
 * has this folder. It is stopped instead if the runtime cannot pause it. */
#define SKERRY_TYPE_DISK_MONITOR (skerry_disk_monitor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskMonitor, skerry_disk_monitor, SKERRY, DISK_MONITOR, GObject)

SkerryDiskMonitor *skerry_disk_monitor_new (SkerryRuntime *runtime);
/* The SkerryFootprint of each running sandbox. The array must not change afterwards. */
void skerry_disk_monitor_set_footprints (SkerryDiskMonitor *self, GPtrArray *footprints);
/* Ends the worker, which holds a reference until then. It resumes those that are on trial. */
void skerry_disk_monitor_close (SkerryDiskMonitor *self);
