#pragma once

#include <glib.h>

/* Remembers what the user was notified of, so that what the next Skerry restores does not notify again. For the main
 * thread.
 *
 * Says that the notification @name of @owner, a sandbox's ID or a profile's scope, is now about @subject, or for NULL
 * that there is nothing to tell. Returns whether that is news. */
gboolean skerry_notified_set (const char *owner, const char *name, const char *subject);
