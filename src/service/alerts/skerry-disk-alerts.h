#pragma once

#include "service/alerts/skerry-alerts.h"
#include "service/night/skerry-disk-watch.h"

/* Keeps an alert for each sandbox that was paused for filling a disk. Its action "end-pause" takes the ID of the
 * sandbox and whether to stop it. SkerryAlertSources owns it, on the main thread. */
#define SKERRY_TYPE_DISK_ALERTS (skerry_disk_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskAlerts, skerry_disk_alerts, SKERRY, DISK_ALERTS, GObject)

SkerryDiskAlerts *skerry_disk_alerts_new (SkerryAlerts *alerts, SkerryDiskWatch *watch);
