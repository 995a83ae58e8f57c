#include "base/skerry-cancellation.h"
#include "base/skerry-thread.h"

/* Workers whose task has data stand at a gate until the test opens it. */
static GMutex lock;
static GCond changed;
static gboolean gate_open;
static guint n_at_gate;
static guint most_at_gate;

static guint n_done;

static void
work (GTask *task, gpointer source, gpointer gated, GCancellable *cancellable)
{
  if (gated != NULL)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

      n_at_gate++;
      most_at_gate = MAX (most_at_gate, n_at_gate);
      g_cond_broadcast (&changed);
      while (!gate_open)
        g_cond_wait (&changed, &lock);
      n_at_gate--;
    }
  g_task_return_boolean (task, TRUE);
}

static void
other_work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  n_done++;
}

typedef void (*RunFunc) (GTask *task, GTaskThreadFunc function);

static void
submit (RunFunc run, GTaskThreadFunc function, gboolean gated)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, done_cb, NULL);

  g_task_set_task_data (task, GINT_TO_POINTER (gated), NULL);
  run (task, function);
}

static void
await_done (guint count)
{
  while (n_done < count)
    g_main_context_iteration (NULL, TRUE);
}

/* Fills the workers of work() to @limit and beyond. A short task with @bystander must get past them. */
static void
check_limit (RunFunc run, guint limit, GTaskThreadFunc bystander)
{
  guint count = limit + 50;

  gate_open = FALSE;
  most_at_gate = 0;
  n_done = 0;
  for (guint i = 0; i < count; i++)
    submit (run, work, TRUE);

  g_mutex_lock (&lock);
  while (n_at_gate < limit)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);

  submit (skerry_task_run_in_thread, bystander, FALSE);
  await_done (1);

  g_mutex_lock (&lock);
  gate_open = TRUE;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);

  /* That includes the tasks that still wait for a worker. */
  skerry_threads_wait (600);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_assert_cmpuint (n_done, ==, count + 1);
  g_assert_cmpuint (most_at_gate, ==, limit);
}

static void
test_functions_are_limited_apart (void)
{
  check_limit (skerry_task_run_in_thread, SKERRY_MAX_SHORT_WORKERS, other_work);
}

static void
test_long_work_is_limited_apart (void)
{
  check_limit (skerry_task_run_long_in_thread, SKERRY_MAX_LONG_WORKERS, work);
}

static void
note_thread (gpointer thread)
{
  *(GThread **) thread = g_thread_self ();
}

static void
test_released_on_the_main_thread (void)
{
  GTask *task = g_task_new (NULL, NULL, NULL, NULL);
  GThread *released_on = NULL;

  g_task_set_task_data (task, &released_on, note_thread);
  skerry_task_run_in_thread (task, other_work);
  g_object_unref (task);
  while (released_on == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (released_on == g_thread_self ());
  skerry_threads_wait (600);
}

static gpointer
drop_source (gpointer source)
{
  g_source_unref (source);
  return NULL;
}

static void
drop_source_in_thread (GCancellable *cancellable, GSource **source)
{
  g_thread_join (g_thread_new ("dropper", drop_source, g_steal_pointer (source)));
}

/* A worker that wakes at once does this to GIO, which then leaks. LeakSanitizer must not blame Skerry for it. */
static void
test_source_dropped_during_cancellation (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GSource *source = g_cancellable_source_new (cancellable);

  g_cancellable_connect (cancellable, G_CALLBACK (drop_source_in_thread), &source, NULL);
  g_cancellable_cancel (cancellable);
  g_assert_null (source);
}

typedef struct
{
  GCancellable *cancellable;
  GThread *waiter;
  gint has_cancelled;
} Race;

static gpointer
free_context (gpointer data)
{
  Race *race = data;

  skerry_context_unref_after_cancel (g_main_context_new (), race->cancellable);
  g_assert_true (g_atomic_int_get (&race->has_cancelled));
  return NULL;
}

/* The pause only gives a waiter that does not wait the time to fail. */
static void
wake_waiter (GCancellable *cancellable, Race *race)
{
  race->waiter = g_thread_new ("waiter", free_context, race);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_atomic_int_set (&race->has_cancelled, TRUE);
}

static void
test_context_outlives_cancellation (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Race race = { cancellable };

  g_cancellable_connect (cancellable, G_CALLBACK (wake_waiter), &race, NULL);
  g_cancellable_cancel (cancellable);
  g_thread_join (race.waiter);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/thread/functions-are-limited-apart", test_functions_are_limited_apart);
  g_test_add_func ("/thread/long-work-is-limited-apart", test_long_work_is_limited_apart);
  g_test_add_func ("/thread/released-on-the-main-thread", test_released_on_the_main_thread);
  g_test_add_func ("/thread/source-dropped-during-cancellation", test_source_dropped_during_cancellation);
  g_test_add_func ("/thread/context-outlives-cancellation", test_context_outlives_cancellation);
  return g_test_run ();
}
