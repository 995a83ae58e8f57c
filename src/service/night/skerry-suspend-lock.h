#pragma once

#include <gio/gio.h>

/* Keeps the computer from suspending by itself for as long as the object lives, and never past the end of the process.
 * The screen still blanks and locks. Any thread may drop it. */
#define SKERRY_TYPE_SUSPEND_LOCK (skerry_suspend_lock_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySuspendLock, skerry_suspend_lock, SKERRY, SUSPEND_LOCK, GObject)

/* Blocks. Asks the desktop and logind, which may show @reason to the user. Where neither is there, or both refuse, the
 * lock does nothing. */
SkerrySuspendLock *skerry_suspend_lock_new (const char *reason, GCancellable *cancellable);
