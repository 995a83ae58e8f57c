#include "base/skerry-thread.h"

#define IDLE_MICROSECONDS (5 * G_TIME_SPAN_SECOND)

/* The tasks that share one limit. Lanes are never freed. */
typedef struct
{
  GTaskThreadFunc function;
  guint limit;
  guint n_admitted; /* Ready or running. */
  GQueue waiting;   /* Work over the limit. */
} Lane;

typedef struct
{
  GTask *task;
  Lane *lane;
} Work;

static struct
{
  GMutex lock;
  GCond work_ready;
  GCond thread_ended;
  GSList *lanes;
  GQueue ready; /* Admitted work that no thread has taken yet. */
  guint n_threads;
  guint n_free;     /* Threads that are starting or idle. */
  guint n_draining; /* Callers of skerry_threads_wait(). While there is one, idle threads end at once. */
  GThread *last_ended;
} pool;

static Lane *
ensure_lane (GTaskThreadFunc function, guint limit)
{
  Lane *lane;

  for (GSList *link = pool.lanes; link != NULL; link = link->next)
    {
      lane = link->data;
      if (lane->function == function && lane->limit == limit)
        return lane;
    }

  lane = g_new (Lane, 1);
  *lane = (Lane){ function, limit };
  pool.lanes = g_slist_prepend (pool.lanes, lane);
  return lane;
}

static void
admit_next (Lane *lane)
{
  if (lane->n_admitted == lane->limit || g_queue_is_empty (&lane->waiting))
    return;
  lane->n_admitted++;
  g_queue_push_tail (&pool.ready, g_queue_pop_head (&lane->waiting));
}

/* Blocks, with the lock held. Returns NULL when the thread should end. */
static Work *
take_work (void)
{
  gint64 deadline = g_get_monotonic_time () + IDLE_MICROSECONDS;

  while (g_queue_is_empty (&pool.ready) && pool.n_draining == 0)
    if (!g_cond_wait_until (&pool.work_ready, &pool.lock, deadline))
      break;
  pool.n_free--;
  return g_queue_pop_head (&pool.ready);
}

static void
run_work (Work *work)
{
  GTask *task = work->task;

  work->lane->function (task, g_task_get_source_object (task), g_task_get_task_data (task),
                        g_task_get_cancellable (task));
  skerry_task_unref_in_context (task);
}

static gpointer
worker_main (gpointer data)
{
  Work *work;

  g_mutex_lock (&pool.lock);
  while ((work = take_work ()) != NULL)
    {
      g_mutex_unlock (&pool.lock);
      run_work (work);
      g_mutex_lock (&pool.lock);

      pool.n_free++;
      work->lane->n_admitted--;
      admit_next (work->lane);
      g_free (work);
    }

  /* A thread still runs libraries' destructors after this function. Each joins the one that ended before it, so joining
   * the last waits for them all. */
  GThread *previous = pool.last_ended;

  pool.last_ended = g_thread_ref (g_thread_self ());
  pool.n_threads--;
  g_cond_broadcast (&pool.thread_ended);
  g_mutex_unlock (&pool.lock);

  if (previous != NULL)
    g_thread_join (previous);
  return NULL;
}

static void
submit (GTask *task, GTaskThreadFunc function, guint limit)
{
  g_return_if_fail (G_IS_TASK (task));
  g_return_if_fail (function != NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);
  Lane *lane = ensure_lane (function, limit);
  Work *work = g_new (Work, 1);

  *work = (Work){ g_object_ref (task), lane };
  g_queue_push_tail (&lane->waiting, work);
  admit_next (lane);
  if (lane->waiting.length == 1)
    g_debug ("%u workers do the same kind of work, so more of it has to wait", limit);

  if (pool.ready.length <= pool.n_free)
    {
      g_cond_signal (&pool.work_ready);
      return;
    }

  pool.n_threads++;
  pool.n_free++;
  /* Under the lock, since GLib sets up what joining needs only after the thread has started, and may have ended. */
  g_thread_unref (g_thread_new ("skerry-worker", worker_main, NULL));
}

void
skerry_task_run_in_thread (GTask *task, GTaskThreadFunc function)
{
  submit (task, function, SKERRY_MAX_SHORT_WORKERS);
}

void
skerry_task_run_long_in_thread (GTask *task, GTaskThreadFunc function)
{
  submit (task, function, SKERRY_MAX_LONG_WORKERS);
}

static gboolean
unref_cb (gpointer task)
{
  g_object_unref (task);
  return G_SOURCE_REMOVE;
}

void
skerry_task_unref_in_context (GTask *task)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, unref_cb, task, NULL);
  g_source_attach (source, g_task_get_context (task));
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
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);
  gint64 deadline = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;

  pool.n_draining++;
  g_cond_broadcast (&pool.work_ready);
  while (pool.n_threads > 0 && g_cond_wait_until (&pool.thread_ended, &pool.lock, deadline))
    continue;
  pool.n_draining--;

  if (pool.n_threads > 0)
    g_debug ("Stopped waiting for %u workers", pool.n_threads);
  g_clear_pointer (&pool.last_ended, g_thread_join);
}
