#include "base/skerry-task-queue.h"

struct _SkerryTaskQueue
{
  GObject parent_instance;

  GQueue items;
  gboolean starting; /* A start function is on the stack. */
};

typedef struct
{
  SkerryTaskQueue *queue;
  GTask *task;
  SkerryTaskStartFunc start; /* NULL once it has been called. */
  GCancellable *cancellable;
  gulong cancelled_handler;
} Item;

G_DEFINE_FINAL_TYPE (SkerryTaskQueue, skerry_task_queue, G_TYPE_OBJECT)

static guint drained_signal;

static void
item_free (Item *item)
{
  g_signal_handlers_disconnect_by_data (item->task, item);
  /* This would deadlock inside a handler of "cancelled", but a cancelled GTask always completes from an idle. */
  g_cancellable_disconnect (g_task_get_cancellable (item->task), item->cancelled_handler);
  g_object_unref (item->cancellable);
  g_object_unref (item->task);
  g_object_unref (item->queue);
  g_free (item);
}

/* A task can complete inside its start function. The loop keeps a long run of those from growing the stack. */
static void
start_head (SkerryTaskQueue *self)
{
  Item *head;

  if (self->starting)
    return;

  g_object_ref (self);
  self->starting = TRUE;
  while ((head = g_queue_peek_head (&self->items)) != NULL && head->start != NULL)
    {
      g_autoptr (GTask) task = g_object_ref (head->task);
      g_autoptr (GCancellable) cancellable = g_object_ref (head->cancellable);
      SkerryTaskStartFunc start = head->start;

      head->start = NULL;
      start (task, cancellable);
    }
  self->starting = FALSE;
  g_object_unref (self);
}

/* GTask notifies "completed" after its callback has run. */
static void
task_completed_cb (Item *item)
{
  g_autoptr (SkerryTaskQueue) self = g_object_ref (item->queue);

  g_queue_remove (&self->items, item);
  item_free (item);
  if (g_queue_is_empty (&self->items))
    g_signal_emit (self, drained_signal, 0);
  else
    start_head (self);
}

static void
caller_cancelled_cb (GCancellable *callers, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
skerry_task_queue_class_init (SkerryTaskQueueClass *klass)
{
  drained_signal =
      g_signal_new ("drained", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_task_queue_init (SkerryTaskQueue *self)
{
}

SkerryTaskQueue *
skerry_task_queue_new (void)
{
  return g_object_new (SKERRY_TYPE_TASK_QUEUE, NULL);
}

void
skerry_task_queue_push (SkerryTaskQueue *self, GTask *task, SkerryTaskStartFunc start)
{
  g_return_if_fail (SKERRY_IS_TASK_QUEUE (self));
  g_return_if_fail (G_IS_TASK (task) && !g_task_get_completed (task));
  g_return_if_fail (start != NULL);

  GCancellable *callers = g_task_get_cancellable (task);
  Item *item = g_new (Item, 1);

  *item = (Item){ g_object_ref (self), g_object_ref (task), start, g_cancellable_new (), 0 };
  if (callers != NULL)
    item->cancelled_handler = g_cancellable_connect (callers, G_CALLBACK (caller_cancelled_cb),
                                                     g_object_ref (item->cancellable), g_object_unref);
  g_signal_connect_swapped (task, "notify::completed", G_CALLBACK (task_completed_cb), item);
  g_queue_push_tail (&self->items, item);
  start_head (self);
}

void
skerry_task_queue_cancel_head (SkerryTaskQueue *self)
{
  g_return_if_fail (SKERRY_IS_TASK_QUEUE (self));

  Item *head = g_queue_peek_head (&self->items);

  if (head != NULL)
    g_cancellable_cancel (head->cancellable);
}

guint
skerry_task_queue_get_length (SkerryTaskQueue *self)
{
  g_return_val_if_fail (SKERRY_IS_TASK_QUEUE (self), 0);

  return self->items.length;
}

GTask *
skerry_task_queue_peek_head (SkerryTaskQueue *self)
{
  return skerry_task_queue_peek_nth (self, 0);
}

GTask *
skerry_task_queue_peek_nth (SkerryTaskQueue *self, guint position)
{
  g_return_val_if_fail (SKERRY_IS_TASK_QUEUE (self), NULL);

  Item *item = g_queue_peek_nth (&self->items, position);

  return item != NULL ? item->task : NULL;
}
