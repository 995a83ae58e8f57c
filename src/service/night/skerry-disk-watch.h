#pragma once

#include "commands/skerry-command-runner.h"
#include "sandboxes/skerry-sandboxes.h"
#include "service/night/skerry-disk-pause.h"

/* Has a SkerryDiskMonitor watch every sandbox that runs, of either kind. It keeps the pauses that come of that for as
 * long as they hold, and tells each sandbox of its own. The service owns it, on the main thread.
 *
 * Signal "paused" (SkerryDiskPause): one has just begun. */
#define SKERRY_TYPE_DISK_WATCH (skerry_disk_watch_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskWatch, skerry_disk_watch, SKERRY, DISK_WATCH, GObject)

SkerryDiskWatch *skerry_disk_watch_new (SkerryStore *store, SkerryServers *servers, SkerryProfiles *profiles,
                                        SkerrySandboxes *sandboxes, SkerryCommandRunner *commands);
/* Before Skerry quits: ends the monitors' workers. */
void skerry_disk_watch_close (SkerryDiskWatch *self);

/* Of SkerryDiskPause, oldest first. */
GListModel *skerry_disk_watch_get_pauses (SkerryDiskWatch *self);
/* By the ID of its sandbox. NULL if that has none. */
SkerryDiskPause *skerry_disk_watch_find (SkerryDiskWatch *self, const char *id);

/* Resumes the sandbox or, with @stops, stops it. Without a @callback, a failure is logged. */
void skerry_disk_watch_end_pause_async (SkerryDiskWatch *self, SkerryDiskPause *pause, gboolean stops,
                                        GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_disk_watch_end_pause_finish (SkerryDiskWatch *self, GAsyncResult *result, GError **error);
