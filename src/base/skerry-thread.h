#pragma once

#include <gio/gio.h>

/* That of drawing, so that the two take turns. A lower one, such as an idle's, never runs while a spinner turns in a
 * window that is slow to draw. */
#define SKERRY_PRIORITY_BESIDE_DRAWING (G_PRIORITY_HIGH_IDLE + 20)

/* Like g_idle_add_once(), at that priority. */
guint skerry_call_soon (GSourceOnceFunc function, gpointer data);

/* Like g_task_run_in_thread(), but on a thread of its own, so that a long build cannot starve GLib's shared pool,
 * and the task, its data and its source object are always released on the thread that made it. */
void skerry_task_run_in_thread (GTask *task, GTaskThreadFunc function);

/* Returns @error on @task if it is set, else @result. It takes both. */
void skerry_task_return (GTask *task, gpointer result, GDestroyNotify destroy, GError *error);

/* Blocks until those threads have ended, or for @seconds. Libraries tear down at exit what a thread may still use. */
void skerry_threads_wait (guint seconds);
