#pragma once

#include <gtk/gtk.h>

/* Tells the user of sandboxes that were paused for filling a disk: by a notification, and for a command sandbox, which
 * has no page of its own, by a banner in this box. The window has one. It adds the action "app.end-pause". */
#define SKERRY_TYPE_DISK_NOTICES (skerry_disk_notices_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskNotices, skerry_disk_notices, SKERRY, DISK_NOTICES, GtkBox)
