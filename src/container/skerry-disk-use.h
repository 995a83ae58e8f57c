#pragma once

#include "runtime/skerry-runtime.h"

/* The bytes that an agent sandbox or a command sandbox takes on the disk, apart from its image, which others may share,
 * and the persistent folder, which is the profile's. */
typedef struct
{
  guint64 copy; /* With the dependencies and caches in it. */
  guint64 home;
  guint64 others;  /* Its other volumes, which hold the services' data. */
  guint64 journal; /* On this computer. */
} SkerryDiskUse;

/* Measures the group @id, whether or not it runs. The runtime counts every file, so this can take many seconds. */
void skerry_disk_use_measure_async (SkerryRuntime *runtime, const char *id, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_disk_use_measure_finish (GAsyncResult *result, SkerryDiskUse *use, GError **error);
