#pragma once

#include <gio/gio.h>

/* Hears from logind that this computer has woken from a suspend, and then emits "woke". Without a system bus or logind
 * it stays silent. There is one for as long as anybody has a reference, on the main thread. */
#define SKERRY_TYPE_WAKE_WATCH (skerry_wake_watch_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWakeWatch, skerry_wake_watch, SKERRY, WAKE_WATCH, GObject)

/* Returns a reference. */
SkerryWakeWatch *skerry_wake_watch_obtain (void);
