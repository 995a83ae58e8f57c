#pragma once

#include "sandboxes/skerry-sandboxes.h"
#include "service/alerts/skerry-alerts.h"

/* Raises alerts for chats that nobody looks at: a request, a turn that may be stuck and, if asked to, one that ended.
 * SkerryAlertSources owns it, on the main thread. */
#define SKERRY_TYPE_CHAT_ALERTS (skerry_chat_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatAlerts, skerry_chat_alerts, SKERRY, CHAT_ALERTS, GObject)

SkerryChatAlerts *skerry_chat_alerts_new (SkerryAlerts *alerts, SkerrySandboxes *sandboxes, gboolean tells_of_endings);
