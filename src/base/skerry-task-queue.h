#pragma once

#include <gio/gio.h>

/* Runs tasks one at a time, in the order in which they were pushed. The first task, the head, is the one that runs. It
 * stays the head until it has returned and its callback has run, so a caller can use the result before the next task
 * starts.
 *
 * Use it on the main thread only. It belongs to the object whose work it orders, and stays alive while it has tasks.
 *
 * Signal "drained": the last task has left the queue. */
#define SKERRY_TYPE_TASK_QUEUE (skerry_task_queue_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTaskQueue, skerry_task_queue, SKERRY, TASK_QUEUE, GObject)

/* Starts the work of @task, on the main thread. It must see to it that @task returns: at once, from a callback, or from
 * a worker thread. The queue keeps @task and @cancellable alive until then.
 *
 * @cancellable is cancelled by the task's own cancellable and by skerry_task_queue_cancel_head(). A task that was
 * cancelled while it waited is still started in its turn, with @cancellable cancelled already. */
typedef void (*SkerryTaskStartFunc) (GTask *task, GCancellable *cancellable);

SkerryTaskQueue *skerry_task_queue_new (void);

/* Adds a reference to @task, which must not have returned. If the queue is empty, @start is called before this returns.
 * Keep what the work needs in the task's data. */
void skerry_task_queue_push (SkerryTaskQueue *self, GTask *task, SkerryTaskStartFunc start);

/* Cancels the cancellable that the head was started with, and not its caller's. The head still has to return. Does
 * nothing if the queue is empty. */
void skerry_task_queue_cancel_head (SkerryTaskQueue *self);

/* The number of tasks, the head included. */
guint skerry_task_queue_get_length (SkerryTaskQueue *self);

/* These return a borrowed task, or NULL if there is none. The head is at position 0. */
GTask *skerry_task_queue_peek_head (SkerryTaskQueue *self);
GTask *skerry_task_queue_peek_nth (SkerryTaskQueue *self, guint position);
