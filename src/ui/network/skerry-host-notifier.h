#pragma once

#include "sandboxes/skerry-sandboxes.h"

/* Keeps one desktop notification for each sandbox or profile that waits for an answer about a host. */
#define SKERRY_TYPE_HOST_NOTIFIER (skerry_host_notifier_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostNotifier, skerry_host_notifier, SKERRY, HOST_NOTIFIER, GObject)

SkerryHostNotifier *skerry_host_notifier_new (GApplication *application, SkerrySandboxes *sandboxes);
