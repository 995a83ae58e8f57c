#include "config.h"

#include "workspace/sync/skerry-sync-thread.h"

#include <glib/gi18n.h>
#include <malloc.h>

#include "base/skerry-cancellation.h"
#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/sync/skerry-baseline.h"

/* In milliseconds. An editor's save is several events, which this lets come together. */
#define SHORTEST_PAUSE 10
/* After a run it pauses for as long as that took, so that a build which keeps writing has the machine half of the time.
 */
#define LONGEST_PAUSE 2000
#define LONG_RUN 250
#define FIRST_RETRY 500
#define LONGEST_RETRY 10000

/* A barrier that somebody waits for. The thread and the task's context each hold a reference. */
typedef struct
{
  SkerryBarrier barrier;
  SkerryProgress *progress;
  GError *error;
  GCancellable *cancellable;
  GMainContext *context; /* Kept, since the thread may answer after the task was cancelled. */
  GSource *answer;       /* In the task's context. It is ready once the barrier is answered or cancelled. */
  GTask *task;           /* Only its own context uses it. */
  gint is_answered;
} Request;

struct _SkerrySyncThread
{
  SkerryProject *project;
  SkerryRules *rules;
  SkerryRuntime *runtime;
  char *container;
  const SkerrySyncThreadFuncs *funcs;
  gpointer owner;
  GCancellable *cancellable;
  GMainContext *context;

  GMutex lock;
  GPtrArray *requests; /* NULL once it has ended. */
  SkerrySyncThread *successor;

  /* Only the thread uses these. */
  SkerryEndpoint *ends[SKERRY_N_SIDES];
  SkerrySync *sync;
  guint journal_number;
  GPtrArray *served; /* The requests that the run under way answers. */
};

static GMutex count_lock;
static GCond count_changed;
static guint n_running;

static void
request_clear (gpointer data)
{
  Request *request = data;

  g_clear_object (&request->progress);
  g_clear_error (&request->error);
  g_source_unref (request->answer);
  skerry_context_unref_after_cancel (request->context, request->cancellable);
  g_clear_object (&request->cancellable);
}

static void
request_unref (gpointer request)
{
  g_atomic_rc_box_release_full (request, request_clear);
}

static gboolean
answer_cb (GCancellable *cancellable, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GTask) task = g_steal_pointer (&request->task);

  if (!g_atomic_int_get (&request->is_answered))
    g_task_return_error_if_cancelled (task);
  else if (request->error != NULL)
    g_task_return_error (task, g_error_copy (request->error));
  else
    g_task_return_boolean (task, TRUE);
  return G_SOURCE_REMOVE;
}

static void
answer (Request *request, const GError *error)
{
  request->error = error != NULL ? g_error_copy (error) : NULL;
  g_atomic_int_set (&request->is_answered, TRUE);
  g_source_set_ready_time (request->answer, 0);
}

/* Takes @request. */
static void
enqueue (SkerrySyncThread *self, Request *request)
{
  g_mutex_lock (&self->lock);
  gboolean is_queued = self->requests != NULL;
  SkerrySyncThread *successor = self->successor;
  if (is_queued)
    g_ptr_array_add (self->requests, request);
  g_mutex_unlock (&self->lock);

  if (is_queued)
    g_main_context_wakeup (self->context);
  else if (successor != NULL)
    enqueue (successor, request);
  else
    {
      g_autoptr (GError) error = NULL;

      skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is not running."));
      answer (request, error);
      request_unref (request);
    }
}

void
skerry_sync_thread_request (SkerrySyncThread *self, SkerryBarrier barrier, SkerryProgress *progress, GTask *task)
{
  Request *request = g_atomic_rc_box_new (Request);

  *request = (Request){
    .barrier = barrier,
    .progress = progress != NULL ? g_object_ref (progress) : NULL,
    .context = g_main_context_ref (g_task_get_context (task)),
    .answer = g_cancellable_source_new (g_task_get_cancellable (task)),
    .task = g_object_ref (task),
  };
  g_set_object (&request->cancellable, g_task_get_cancellable (task));
  g_source_set_callback (request->answer, G_SOURCE_FUNC (answer_cb), g_atomic_rc_box_acquire (request), request_unref);
  g_source_attach (request->answer, request->context);
  enqueue (self, request);
}

static GPtrArray *
take_requests (SkerrySyncThread *self, gboolean for_good)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GPtrArray *requests = self->requests;

  self->requests = for_good ? NULL : g_ptr_array_new ();
  return requests;
}

static gboolean
is_wanted (SkerrySyncThread *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->requests->len > 0 || g_cancellable_is_cancelled (self->cancellable);
}

static void
disconnect (SkerrySyncThread *self)
{
  g_clear_pointer (&self->sync, skerry_sync_free);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    g_clear_pointer (&self->ends[side], skerry_endpoint_free);
}

static gboolean
connect_ends (SkerrySyncThread *self, GError **error)
{
  if (self->sync != NULL)
    return TRUE;
  self->ends[SKERRY_SIDE_PROJECT] =
      skerry_project_open (self->project, self->project->folder, self->cancellable, error);
  if (self->ends[SKERRY_SIDE_PROJECT] != NULL)
    self->ends[SKERRY_SIDE_COPY] =
        skerry_endpoint_new_in (self->runtime, self->container, SKERRY_WORKSPACE, self->cancellable, error);
  return self->ends[SKERRY_SIDE_COPY] != NULL;
}

/* A first copy is under way before anybody asks for a barrier, so its progress goes to whoever waits by then. */
static void
progress_cb (const char *stage, double fraction, gpointer user_data)
{
  SkerrySyncThread *self = user_data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GPtrArray *lists[] = { self->served, self->requests };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint j = 0; j < lists[i]->len; j++)
      skerry_progress_report (((Request *) lists[i]->pdata[j])->progress, stage, fraction);
}

static gboolean
run_sync (SkerrySyncThread *self, SkerryBarrier barrier, SkerrySyncReport *report, GError **error)
{
  guint number = 0;
  SkerryJournal *journal = connect_ends (self, error) ? self->funcs->lock_journal (self->owner, &number, error) : NULL;

  if (journal == NULL)
    return FALSE;
  if (number != self->journal_number)
    g_clear_pointer (&self->sync, skerry_sync_free);
  self->journal_number = number;
  if (self->sync == NULL)
    self->sync =
        skerry_sync_new (&(SkerrySyncSetup){ self->project, self->rules, journal, self->ends[SKERRY_SIDE_PROJECT],
                                             self->ends[SKERRY_SIDE_COPY], self->cancellable, progress_cb, self });

  gboolean succeeded =
      !g_cancellable_set_error_if_cancelled (self->cancellable, error) && skerry_sync_run (self->sync, barrier, error);

  report->has_changed |= skerry_sync_take_changed (self->sync);
  self->funcs->unlock_journal (self->owner);
  return succeeded;
}

static SkerryBarrier
choose_barrier (GPtrArray *requests)
{
  SkerryBarrier barrier = SKERRY_BARRIER_NONE;

  for (guint i = 0; i < requests->len && barrier != SKERRY_BARRIER_BEFORE; i++)
    barrier = ((Request *) requests->pdata[i])->barrier;
  return barrier;
}

/* Returns whether everything is carried. */
static gboolean
run_once (SkerrySyncThread *self)
{
  g_autoptr (GPtrArray) requests = self->served = take_requests (self, FALSE);
  g_autoptr (GError) error = NULL;
  SkerrySyncReport report = { 0 };

  /* An end that was lost since the last run is no reason to fail: anything inside can kill the relay. */
  for (guint tries = self->sync != NULL ? 2 : 1; tries > 0; tries--)
    {
      g_clear_error (&error);
      if (run_sync (self, choose_barrier (requests), &report, &error))
        break;
      g_debug ("The sync of %s stopped: %s", self->project->folder, error->message);
      disconnect (self);
    }

  gboolean is_stopped = g_cancellable_is_cancelled (self->cancellable);

  report.problem = error != NULL ? error->message : skerry_sync_get_problem (self->sync);
  report.has_pending = error != NULL || skerry_sync_has_pending (self->sync);
  self->funcs->ran (self->owner, self, &report);
  for (guint i = 0; i < requests->len; i++)
    if (is_stopped && error != NULL)
      enqueue (self, requests->pdata[i]);
    else
      {
        answer (requests->pdata[i], error);
        request_unref (requests->pdata[i]);
      }
  return !report.has_pending;
}

static gboolean
stay_cb (gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

static gboolean
stream_ready_cb (GObject *stream, gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

static void
source_free (gpointer source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

static void
add_source (SkerrySyncThread *self, GPtrArray *sources, GSource *source, GSourceFunc func)
{
  g_source_set_callback (source, func, NULL, NULL);
  g_source_attach (source, self->context);
  g_ptr_array_add (sources, source);
}

static gboolean
is_awake (SkerrySyncThread *self)
{
  return self->sync != NULL && (skerry_endpoint_is_awake (self->ends[SKERRY_SIDE_PROJECT]) ||
                                skerry_endpoint_is_awake (self->ends[SKERRY_SIDE_COPY]));
}

/* Until a barrier is wanted, @milliseconds have passed unless that is 0, or with @for_changes an end has woken. */
static void
wait_for_work (SkerrySyncThread *self, guint milliseconds, gboolean for_changes)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (source_free);
  gint64 deadline = milliseconds > 0 ? g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND : G_MAXINT64;

  if (milliseconds > 0)
    add_source (self, sources, g_timeout_source_new (milliseconds + 1), stay_cb);
  for (SkerrySide side = 0; for_changes && self->sync != NULL && side < SKERRY_N_SIDES; side++)
    add_source (self, sources, skerry_endpoint_create_source (self->ends[side]), G_SOURCE_FUNC (stream_ready_cb));
  while (!is_wanted (self) && g_get_monotonic_time () < deadline && !(for_changes && is_awake (self)))
    g_main_context_iteration (self->context, TRUE);
}

static void
count_running (int change)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&count_lock);

  n_running += change;
  g_cond_broadcast (&count_changed);
}

static gpointer
run (gpointer data)
{
  SkerrySyncThread *self = data;
  guint retry = 0;

  while (!g_cancellable_is_cancelled (self->cancellable))
    {
      gint64 start = g_get_monotonic_time ();

      retry = run_once (self) ? 0 : CLAMP (retry * 2, FIRST_RETRY, LONGEST_RETRY);

      gint64 spent = (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
      gint64 end = g_get_monotonic_time ();

      /* A long run took memory for each file, which the allocator would keep. */
      if (spent > LONG_RUN)
        malloc_trim (0);
      wait_for_work (self, retry, TRUE);
      spent -= (g_get_monotonic_time () - end) / G_TIME_SPAN_MILLISECOND;
      wait_for_work (self, CLAMP (spent, SHORTEST_PAUSE, LONGEST_PAUSE), FALSE);
    }

  g_autoptr (GPtrArray) unanswered = take_requests (self, TRUE);

  disconnect (self);
  for (guint i = 0; i < unanswered->len; i++)
    enqueue (self, unanswered->pdata[i]);
  self->funcs->ended (self->owner);
  skerry_sync_thread_unref (self);
  count_running (-1);
  return NULL;
}

SkerrySyncThread *
skerry_sync_thread_new (SkerryProject *project, SkerryRules *rules, SkerryRuntime *runtime, const char *container,
                        const SkerrySyncThreadFuncs *funcs, gpointer owner)
{
  SkerrySyncThread *self = g_atomic_rc_box_new (SkerrySyncThread);

  *self = (SkerrySyncThread){
    .project = skerry_project_ref (project),
    .rules = skerry_rules_ref (rules),
    .runtime = g_object_ref (runtime),
    .container = g_strdup (container),
    .funcs = funcs,
    .owner = owner,
    .cancellable = g_cancellable_new (),
    .context = g_main_context_new (),
    .requests = g_ptr_array_new (),
  };
  g_mutex_init (&self->lock);
  count_running (1);
  g_thread_unref (g_thread_new ("skerry-sync", run, skerry_sync_thread_ref (self)));
  return self;
}

SkerrySyncThread *
skerry_sync_thread_ref (SkerrySyncThread *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
sync_thread_clear (gpointer data)
{
  SkerrySyncThread *self = data;

  skerry_project_unref (self->project);
  skerry_rules_unref (self->rules);
  g_object_unref (self->runtime);
  g_free (self->container);
  g_object_unref (self->cancellable);
  g_main_context_unref (self->context);
  g_clear_pointer (&self->successor, skerry_sync_thread_unref);
  g_mutex_clear (&self->lock);
}

void
skerry_sync_thread_unref (SkerrySyncThread *self)
{
  g_atomic_rc_box_release_full (self, sync_thread_clear);
}

void
skerry_sync_thread_stop (SkerrySyncThread *self, SkerrySyncThread *successor)
{
  g_mutex_lock (&self->lock);
  self->successor = successor != NULL ? skerry_sync_thread_ref (successor) : NULL;
  g_mutex_unlock (&self->lock);
  g_cancellable_cancel (self->cancellable);
  g_main_context_wakeup (self->context);
}

void
skerry_sync_threads_wait (guint seconds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&count_lock);
  gint64 deadline = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;

  while (n_running > 0 && g_cond_wait_until (&count_changed, &count_lock, deadline))
    continue;
}
