#pragma once

#include "service/skerry-service.h"

/* Sends the core's alerts to the desktop while there is no window, and passes on the answers. The main
 * thread of `skerry serve` owns it. */
#define SKERRY_TYPE_SERVE_NOTIFIER (skerry_serve_notifier_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServeNotifier, skerry_serve_notifier, SKERRY, SERVE_NOTIFIER, GObject)

SkerryServeNotifier *skerry_serve_notifier_new (SkerryService *service);
