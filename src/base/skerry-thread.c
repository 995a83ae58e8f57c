#include "base/skerry-thread.h"

typedef struct
{
  GTask *task;
  GTaskThreadFunc function;
} Work;

static GMutex working_lock;
static GCond working_changed;
static guint n_working;
static GThread *last_ended;

/* A thread still runs libraries' destructors after its function. Each joins the one that ended before it, so joining
 * the last waits for them all. */
static void
end_working (void)
{
  g_mutex_lock (&working_lock);
  GThread *previous = last_ended;
  last_ended = g_thread_ref (g_thread_self ());
  n_working--;
  g_cond_broadcast (&working_changed);
  g_mutex_unlock (&working_lock);

  if (previous != NULL)
    g_thread_join (previous);
}

static gboolean
release_work (gpointer data)
{
  Work *work = data;

  g_object_unref (work->task);
  g_free (work);
  return G_SOURCE_REMOVE;
}

static gpointer
run_work (gpointer data)
{
  Work *work = data;
  GTask *task = work->task;
  g_autoptr (GSource) release = g_idle_source_new ();

  work->function (task, g_task_get_source_object (task), g_task_get_task_data (task), g_task_get_cancellable (task));
  g_source_set_priority (release, G_PRIORITY_DEFAULT);
  g_source_set_callback (release, release_work, work, NULL);
  g_source_attach (release, g_task_get_context (task));
  end_working ();
  return NULL;
}

void
skerry_task_run_in_thread (GTask *task, GTaskThreadFunc function)
{
  Work *work = g_new (Work, 1);

  *work = (Work){ g_object_ref (task), function };
  g_mutex_lock (&working_lock);
  n_working++;
  /* Under the lock, since GLib sets up what joining needs only after the thread has started, and may have ended. */
  g_thread_unref (g_thread_new ("skerry-worker", run_work, work));
  g_mutex_unlock (&working_lock);
}

typedef struct
{
  GSourceOnceFunc function;
  gpointer data;
} Call;

static gboolean
make_call (gpointer data)
{
  Call *call = data;

  call->function (call->data);
  return G_SOURCE_REMOVE;
}

guint
skerry_call_soon (GSourceOnceFunc function, gpointer data)
{
  Call call = { function, data };

  return g_idle_add_full (SKERRY_PRIORITY_BESIDE_DRAWING, make_call, g_memdup2 (&call, sizeof call), g_free);
}

void
skerry_task_return (GTask *task, gpointer result, GDestroyNotify destroy, GError *error)
{
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, result != NULL ? destroy : NULL);
}

void
skerry_threads_wait (guint seconds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&working_lock);
  gint64 deadline = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;

  while (n_working > 0 && g_cond_wait_until (&working_changed, &working_lock, deadline))
    continue;
  g_clear_pointer (&last_ended, g_thread_join);
}
