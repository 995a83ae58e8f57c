#pragma once

#include <gio/gio.h>

#include "service/alerts/skerry-alert.h"

/* Notifications through org.freedesktop.Notifications, for a process that is no GApplication. It connects to the
 * session bus with the first one, and does nothing where there is no desktop. Its owner is on the main thread. As it
 * goes, it takes away the notifications that have buttons.
 *
 * Signal "answered" (const SkerryAlertButton *). */
#define SKERRY_TYPE_DESKTOP_NOTIFICATIONS (skerry_desktop_notifications_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDesktopNotifications, skerry_desktop_notifications, SKERRY, DESKTOP_NOTIFICATIONS, GObject)

SkerryDesktopNotifications *skerry_desktop_notifications_new (void);
void skerry_desktop_notifications_show (SkerryDesktopNotifications *self, SkerryAlert *alert);
void skerry_desktop_notifications_withdraw (SkerryDesktopNotifications *self, const char *name);
