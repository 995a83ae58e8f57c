#pragma once

#include <gtk/gtk.h>

#include "service/skerry-service.h"

/* Sends the core's alerts as the application's notifications, and gives the application their actions, with "show-chat"
 * (a sandbox's ID, and a session's or ""). The application owns it. */
#define SKERRY_TYPE_NOTIFIER (skerry_notifier_get_type ())
G_DECLARE_FINAL_TYPE (SkerryNotifier, skerry_notifier, SKERRY, NOTIFIER, GObject)

SkerryNotifier *skerry_notifier_new (GApplication *application, SkerryService *service);
