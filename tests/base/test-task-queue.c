#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"

static SkerryTaskQueue *queue;
static GString *events; /* "+a" when task a starts, "-a" when its callback runs, "!a" if that is with an error. */
static GCancellable *head_cancellable;

static void
done_cb (GObject *source, GAsyncResult *result, gpointer name)
{
  g_assert_true (skerry_task_queue_peek_head (queue) == G_TASK (result));
  g_string_append_c (events, g_task_propagate_boolean (G_TASK (result), NULL) ? '-' : '!');
  g_string_append (events, name);
}

static void
start_and_wait (GTask *task, GCancellable *cancellable)
{
  g_string_append_printf (events, "+%s", (const char *) g_task_get_task_data (task));
  head_cancellable = cancellable;
}

static void
start_and_return (GTask *task, GCancellable *cancellable)
{
  start_and_wait (task, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
return_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
start_in_thread (GTask *task, GCancellable *cancellable)
{
  start_and_wait (task, cancellable);
  skerry_task_run_in_thread (task, return_in_thread);
}

static void
cancelled_cb (GCancellable *cancellable, gpointer task)
{
  g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled");
}

static void
start_until_cancelled (GTask *task, GCancellable *cancellable)
{
  start_and_wait (task, cancellable);
  g_cancellable_connect (cancellable, G_CALLBACK (cancelled_cb), task, NULL);
}

static void
push (const char *name, GCancellable *cancellable, SkerryTaskStartFunc start)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, done_cb, (gpointer) name);

  g_task_set_task_data (task, (gpointer) name, NULL);
  skerry_task_queue_push (queue, task, start);
}

static void
drained_cb (void)
{
  g_string_append_c (events, '.');
}

static void
set_up (void)
{
  queue = skerry_task_queue_new ();
  events = g_string_new (NULL);
  g_object_add_weak_pointer (G_OBJECT (queue), (gpointer *) &queue);
  g_signal_connect (queue, "drained", drained_cb, NULL);
}

/* Gives up the test's reference. The queue must run its tasks to the end, and then be freed. */
static void
finish (const char *expected)
{
  g_autofree char *seen = NULL;

  g_object_unref (queue);
  while (queue != NULL)
    g_main_context_iteration (NULL, TRUE);
  seen = g_string_free (events, FALSE);
  g_assert_cmpstr (seen, ==, expected);
}

static void
test_order (void)
{
  set_up ();
  push ("a", NULL, start_in_thread);
  push ("b", NULL, start_and_return);
  push ("c", NULL, start_and_return);
  push ("d", NULL, start_in_thread);
  g_assert_cmpstr (events->str, ==, "+a");
  finish ("+a-a+b-b+c-c+d-d.");
}

static void
test_peek (void)
{
  set_up ();
  g_assert_null (skerry_task_queue_peek_head (queue));
  push ("a", NULL, start_and_wait);
  push ("b", NULL, start_and_return);
  g_assert_cmpuint (skerry_task_queue_get_length (queue), ==, 2);
  g_assert_cmpstr (g_task_get_task_data (skerry_task_queue_peek_nth (queue, 1)), ==, "b");
  g_assert_null (skerry_task_queue_peek_nth (queue, 2));
  g_task_return_boolean (skerry_task_queue_peek_head (queue), TRUE);
  finish ("+a-a+b-b.");
}

static void
test_cancel_head (void)
{
  g_autoptr (GCancellable) callers = g_cancellable_new ();

  set_up ();
  skerry_task_queue_cancel_head (queue);
  push ("a", callers, start_until_cancelled);
  push ("b", callers, start_and_wait);
  skerry_task_queue_cancel_head (queue);
  while (skerry_task_queue_get_length (queue) > 1)
    g_main_context_iteration (NULL, TRUE);
  g_assert_false (g_cancellable_is_cancelled (callers));
  g_assert_false (g_cancellable_is_cancelled (head_cancellable));
  g_task_return_boolean (skerry_task_queue_peek_head (queue), TRUE);
  finish ("+a!a+b-b.");
}

static gboolean
cancel_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static void
test_caller_cancels (void)
{
  g_autoptr (GCancellable) callers = g_cancellable_new ();

  set_up ();
  push ("a", callers, start_until_cancelled);
  push ("b", callers, start_until_cancelled);
  push ("c", NULL, start_and_return);
  g_idle_add (cancel_cb, callers);
  finish ("+a!a+b!b+c-c.");
}

static void
push_again_cb (GObject *source, GAsyncResult *result, gpointer name)
{
  push ("b", NULL, start_and_return);
  done_cb (source, result, name);
}

static void
test_push_from_callback (void)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, push_again_cb, (gpointer) "a");

  set_up ();
  g_task_set_task_data (task, (gpointer) "a", NULL);
  skerry_task_queue_push (queue, task, start_and_return);
  finish ("+a-a+b-b.");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/task-queue/order", test_order);
  g_test_add_func ("/task-queue/peek", test_peek);
  g_test_add_func ("/task-queue/cancel-head", test_cancel_head);
  g_test_add_func ("/task-queue/caller-cancels", test_caller_cancels);
  g_test_add_func ("/task-queue/push-from-callback", test_push_from_callback);
  return g_test_run ();
}
