#pragma once

#include "service/alerts/skerry-alerts.h"
#include "service/skerry-service.h"

/* Keeps one alert for each sandbox or profile that waits for an answer about a host.
 * SkerryAlertSources owns it, on the main thread. */
#define SKERRY_TYPE_HOST_ALERTS (skerry_host_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostAlerts, skerry_host_alerts, SKERRY, HOST_ALERTS, GObject)

SkerryHostAlerts *skerry_host_alerts_new (SkerryAlerts *alerts, SkerryService *service);
