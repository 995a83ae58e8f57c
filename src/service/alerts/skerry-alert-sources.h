#pragma once

#include "service/alerts/skerry-alerts.h"
#include "service/skerry-service.h"

/* Everything in the core that raises alerts: chats, hosts, budgets and disks. Whoever sends the notifications owns it,
 * on the main thread. It raises nothing before the main loop runs again, and withdraws the open questions as it goes.
 */
typedef struct _SkerryAlertSources SkerryAlertSources;

SkerryAlertSources *skerry_alert_sources_new (SkerryService *service);
void skerry_alert_sources_free (SkerryAlertSources *self);
SkerryAlerts *skerry_alert_sources_get_alerts (SkerryAlertSources *self);
