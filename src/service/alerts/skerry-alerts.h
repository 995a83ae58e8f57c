#pragma once

#include "service/alerts/skerry-alert.h"
#include "store/skerry-store.h"

/* Stands between the sources that decide what the user is notified of, and the program that reaches the desktop, which
 * is the window or `skerry serve`. Its SkerryAlertSources owns it, on the main thread.
 *
 * Signal "raised" (SkerryAlert *).
 * Signal "withdrawn" (an alert's name): it no longer holds. It need not have been raised.
 * Signal "failed" (message): what a button asked for could not be done. */
#define SKERRY_TYPE_ALERTS (skerry_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAlerts, skerry_alerts, SKERRY, ALERTS, GObject)

SkerryAlerts *skerry_alerts_new (SkerryStore *store);
/* What the alerts' buttons do. A notification can outlive its subject, and its buttons then do nothing. */
GActionGroup *skerry_alerts_get_actions (SkerryAlerts *self);

/* For the sources. */

/* @activated is called as (@source, parameter) for as long as that object lives. */
void skerry_alerts_add_action (SkerryAlerts *self, const char *name, const char *parameter_type, GCallback activated,
                               gpointer source);
void skerry_alerts_raise (SkerryAlerts *self, SkerryAlert *alert);
void skerry_alerts_withdraw (SkerryAlerts *self, const char *name);
/* Does nothing for NULL. */
void skerry_alerts_report (SkerryAlerts *self, const GError *error);
/* Stores that the alert @name of @owner, a sandbox's ID or a profile's scope, is now about @subject, or for NULL that
 * there is nothing to tell. Returns whether that is news, which it is not if an earlier Skerry told of it. */
gboolean skerry_alerts_remember (SkerryAlerts *self, const char *owner, const char *name, const char *subject);
