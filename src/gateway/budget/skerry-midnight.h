#pragma once

#include <glib.h>

/* The local date, such as "2027-01-31". */
char *skerry_dup_today (void);

/* Calls @func on the main thread when the date may have changed: at midnight, on waking from a suspend that spanned
 * one, and when the clock is set. GLib's own timers stand still in a suspend. Remove it with g_source_remove(). */
guint skerry_midnight_add (GSourceOnceFunc func, gpointer user_data);
