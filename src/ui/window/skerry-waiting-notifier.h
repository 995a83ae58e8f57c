#pragma once

#include "ui/window/skerry-window.h"

/* Sends a notification when a file begins to wait where the user is not looking, and withdraws it once none does. The
 * application owns it. */
#define SKERRY_TYPE_WAITING_NOTIFIER (skerry_waiting_notifier_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWaitingNotifier, skerry_waiting_notifier, SKERRY, WAITING_NOTIFIER, GObject)

/* @window outlives it. */
SkerryWaitingNotifier *skerry_waiting_notifier_new (SkerryWindow *window);
