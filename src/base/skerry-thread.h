#pragma once

#include <gio/gio.h>

/* Skerry's pool of worker threads, and helpers for getting back to the main loop.
 *
 * The pool limits each worker function separately. Tasks over the limit wait, in order, only for others with the same
 * function, so one kind of work cannot starve another. A worker function must never wait for another task of the pool.
 * Threads are started on demand, shared by all functions, and end when they have been idle for a while. */

/* How many tasks with one function run at a time. */
#define SKERRY_MAX_SHORT_WORKERS 32
#define SKERRY_MAX_LONG_WORKERS 256

/* The priority of GTK's drawing, so that a source takes turns with it. A source of lower priority, such as a plain
 * idle, never runs while a spinner turns in a window that is slow to draw. */
#define SKERRY_PRIORITY_BESIDE_DRAWING (G_PRIORITY_HIGH_IDLE + 20)

/* Like g_idle_add_once(), at that priority. */
guint skerry_call_soon (GSourceOnceFunc function, gpointer data);

/* Like g_task_run_in_thread(), but the task, its data and its source object are always released on the thread that made
 * the task. @function is called even if the task has been cancelled. */
void skerry_task_run_in_thread (GTask *task, GTaskThreadFunc function);

/* The same, for work that may take minutes or never end, such as a build or a followed log. It is counted apart from
 * the short work of the same function, which therefore never waits for it. */
void skerry_task_run_long_in_thread (GTask *task, GTaskThreadFunc function);

/* From any thread: drops a reference to @task in the task's main context. */
void skerry_task_unref_in_context (GTask *task);

/* Returns @error on @task if it is set, else @result. It takes both. */
void skerry_task_return (GTask *task, gpointer result, GDestroyNotify destroy, GError *error);

/* Blocks until the pool has no work and its threads have ended, or for @seconds. Call it before exiting, because
 * libraries tear down at exit what a thread may still use. */
void skerry_threads_wait (guint seconds);
