#pragma once

#include <gio/gio.h>

/* Notifications through org.freedesktop.Notifications, for a process that is no GApplication. It connects to the
 * session bus with the first one, and does nothing where there is no desktop. Its owner is on the main thread. As it
 * goes, it takes away the notifications that have buttons.
 *
 * Signal "answered" (the notification's name, and whether the button was the first). */
#define SKERRY_TYPE_DESKTOP_NOTIFICATIONS (skerry_desktop_notifications_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDesktopNotifications, skerry_desktop_notifications, SKERRY, DESKTOP_NOTIFICATIONS, GObject)

SkerryDesktopNotifications *skerry_desktop_notifications_new (void);
/* It replaces the one with the same @name. It has two buttons, or none if @first_button is NULL. */
void skerry_desktop_notifications_show (SkerryDesktopNotifications *self, const char *name, const char *title,
                                        const char *text, const char *first_button, const char *second_button);
void skerry_desktop_notifications_withdraw (SkerryDesktopNotifications *self, const char *name);
