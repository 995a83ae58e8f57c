#pragma once

#include "net/ssh/skerry-ssh.h"

/* Reads the free space of one machine's disks, cheaply enough to do so several times a second. One worker thread owns
 * it. */
typedef struct _SkerryDiskGauge SkerryDiskGauge;

typedef struct
{
  guint64 device; /* Tells this file system from the machine's others. */
  guint64 size;
  guint64 free; /* To a user without privileges. */
} SkerryDiskSpace;

/* @ssh is NULL for this computer. The gauge never logs in by itself. */
SkerryDiskGauge *skerry_disk_gauge_new (SkerrySsh *ssh);
void skerry_disk_gauge_free (SkerryDiskGauge *self);

/* Blocks. A folder that is missing or closed to the user counts as the nearest one above it that is not. */
gboolean skerry_disk_gauge_read (SkerryDiskGauge *self, const char *folder, SkerryDiskSpace *space,
                                 GCancellable *cancellable);
