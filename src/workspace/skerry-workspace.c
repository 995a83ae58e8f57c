#include "config.h"

#include "workspace/skerry-workspace.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "workspace/sync/skerry-dependencies.h"
#include "workspace/sync/skerry-sync-thread.h"

struct _SkerryWorkspace
{
  GObject parent_instance;

  char *id;
  SkerryRules *rules;
  SkerryRuntime *runtime; /* These two are set while it is attached. */
  char *container;
  char *problem;
  guint waiting[SKERRY_WAITING_CONFLICT + 1];
  gint64 dependency_changes;

  GMutex journal_lock;
  SkerryJournal *journal;
  guint journal_number; /* Counts the times that it was opened. */

  GMutex lock; /* For the members below. */
  SkerryProject *project;
  SkerrySyncThread *thread;
  gboolean has_unsent;
  /* What the main thread is yet to announce. */
  gboolean has_news;
  gboolean next_changed;
  char *next_problem;
  guint next_waiting[SKERRY_WAITING_CONFLICT + 1];
  gint64 next_dependency_changes;
};

enum
{
  PROP_0,
  PROP_PROBLEM,
  PROP_HELD,
  PROP_CONFLICTS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;
static guint dependencies_signal;
static GHashTable *workspaces; /* By ID, without a reference. */

G_DEFINE_FINAL_TYPE (SkerryWorkspace, skerry_workspace, G_TYPE_OBJECT)

static void
announce_count (SkerryWorkspace *self, SkerryWaitingKind kind, guint count, guint property)
{
  if (self->waiting[kind] == count)
    return;
  self->waiting[kind] = count;
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static gboolean
announce_cb (gpointer user_data)
{
  g_autoptr (SkerryWorkspace) self = user_data;

  g_mutex_lock (&self->lock);
  g_autofree char *problem = g_strdup (self->next_problem);
  guint held = self->next_waiting[SKERRY_WAITING_HELD];
  guint conflicts = self->next_waiting[SKERRY_WAITING_CONFLICT];
  gboolean changed = self->next_changed;
  gboolean dependencies_changed = self->next_dependency_changes != self->dependency_changes;
  self->dependency_changes = self->next_dependency_changes;
  self->has_news = self->next_changed = FALSE;
  g_mutex_unlock (&self->lock);

  announce_count (self, SKERRY_WAITING_HELD, held, PROP_HELD);
  announce_count (self, SKERRY_WAITING_CONFLICT, conflicts, PROP_CONFLICTS);
  if (g_strcmp0 (problem, self->problem) != 0)
    {
      skerry_take_string (&self->problem, g_steal_pointer (&problem));
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROBLEM]);
    }
  if (changed)
    g_signal_emit (self, changed_signal, 0);
  if (dependencies_changed)
    g_signal_emit (self, dependencies_signal, 0);
  return G_SOURCE_REMOVE;
}

/* With the lock held. It comes before the answer to a barrier, so that the properties are right by then. */
static void
announce_soon (SkerryWorkspace *self)
{
  if (!self->has_news)
    g_idle_add_full (G_PRIORITY_DEFAULT, announce_cb, g_object_ref (self), NULL);
  self->has_news = TRUE;
}

static void
unref_cb (gpointer self)
{
  g_object_unref (self);
}

SkerryJournal *
skerry_workspace_lock_journal (SkerryWorkspace *self, GError **error)
{
  g_mutex_lock (&self->journal_lock);
  /* The user may have deleted the folder to free disk space. */
  if (self->journal != NULL && skerry_journal_is_gone (self->journal))
    g_clear_pointer (&self->journal, skerry_journal_free);
  if (self->journal == NULL)
    {
      g_autofree char *folder = skerry_workspace_dup_folder (self->id);

      self->journal = skerry_journal_open (folder, error);
      self->journal_number++;
    }
  if (self->journal != NULL)
    return self->journal;
  g_mutex_unlock (&self->journal_lock);
  return NULL;
}

void
skerry_workspace_unlock_journal (SkerryWorkspace *self)
{
  g_autoptr (GError) error = NULL;
  guint held = skerry_waiting_count (self->journal, SKERRY_WAITING_HELD);
  guint conflicts = skerry_waiting_count (self->journal, SKERRY_WAITING_CONFLICT);
  gint64 dependency_changes = skerry_dependencies_count_changes (self->journal);

  skerry_journal_sweep (self->journal);
  if (!skerry_journal_commit (self->journal, FALSE, &error))
    g_message ("%s", error->message);

  g_mutex_lock (&self->lock);
  if (error == NULL &&
      (held != self->next_waiting[SKERRY_WAITING_HELD] || conflicts != self->next_waiting[SKERRY_WAITING_CONFLICT] ||
       dependency_changes != self->next_dependency_changes))
    {
      self->next_waiting[SKERRY_WAITING_HELD] = held;
      self->next_waiting[SKERRY_WAITING_CONFLICT] = conflicts;
      self->next_dependency_changes = dependency_changes;
      announce_soon (self);
    }
  g_mutex_unlock (&self->lock);
  g_mutex_unlock (&self->journal_lock);
}

static SkerryJournal *
lock_cb (gpointer owner, guint *number, GError **error)
{
  SkerryWorkspace *self = owner;
  SkerryJournal *journal = skerry_workspace_lock_journal (self, error);

  if (journal != NULL)
    *number = self->journal_number;
  return journal;
}

static void
ran_cb (gpointer owner, SkerrySyncThread *thread, const SkerrySyncReport *report)
{
  SkerryWorkspace *self = owner;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean is_current = thread == self->thread;
  gboolean has_new_problem = is_current && g_strcmp0 (report->problem, self->next_problem) != 0;

  if (is_current)
    self->has_unsent = report->has_pending;
  if (has_new_problem)
    skerry_take_string (&self->next_problem, g_strdup (report->problem));
  self->next_changed |= report->has_changed;
  if (has_new_problem || report->has_changed)
    announce_soon (self);
}

static void
ended_cb (gpointer owner)
{
  skerry_call_soon (unref_cb, owner);
}

static const SkerrySyncThreadFuncs thread_funcs = {
  lock_cb,
  (void (*) (gpointer)) skerry_workspace_unlock_journal,
  ran_cb,
  ended_cb,
};

static SkerrySyncThread *
dup_thread (SkerryWorkspace *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->thread != NULL)
    return skerry_sync_thread_ref (self->thread);
  skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is not running."));
  return NULL;
}

static void
replace_thread (SkerryWorkspace *self)
{
  g_mutex_lock (&self->lock);
  g_autoptr (SkerrySyncThread) old = g_steal_pointer (&self->thread);

  if (self->container != NULL)
    self->thread = skerry_sync_thread_new (self->project, self->rules, self->runtime, self->container, &thread_funcs,
                                           g_object_ref (self));
  g_autoptr (SkerrySyncThread) successor = self->thread != NULL ? skerry_sync_thread_ref (self->thread) : NULL;
  g_clear_pointer (&self->next_problem, g_free);
  announce_soon (self);
  g_mutex_unlock (&self->lock);

  if (old != NULL)
    skerry_sync_thread_stop (old, successor);
}

void
skerry_workspace_configure (SkerryWorkspace *self, SkerryProject *project, SkerryRules *rules)
{
  g_autofree char *before = self->rules != NULL ? skerry_rules_dup_fingerprint (self->rules) : NULL;
  g_autofree char *after = skerry_rules_dup_fingerprint (rules);

  if (g_strcmp0 (before, after) == 0 && skerry_project_equal (project, self->project))
    return;
  g_clear_pointer (&self->rules, skerry_rules_unref);
  self->rules = skerry_rules_ref (rules);
  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->project, skerry_project_unref);
  self->project = skerry_project_ref (project);
  g_mutex_unlock (&self->lock);
  if (self->container != NULL)
    replace_thread (self);
}

SkerryProject *
skerry_workspace_dup_project (SkerryWorkspace *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->project != NULL ? skerry_project_ref (self->project) : NULL;
}

void
skerry_workspace_attach (SkerryWorkspace *self, SkerryRuntime *runtime, const char *container)
{
  g_return_if_fail (self->rules != NULL && container != NULL);

  if (runtime == self->runtime && g_strcmp0 (container, self->container) == 0)
    return;
  g_set_object (&self->runtime, runtime);
  skerry_take_string (&self->container, g_strdup (container));
  replace_thread (self);
}

void
skerry_workspace_detach (SkerryWorkspace *self)
{
  if (self->container == NULL)
    return;
  g_clear_object (&self->runtime);
  g_clear_pointer (&self->container, g_free);
  replace_thread (self);
}

gboolean
skerry_workspace_is_attached (SkerryWorkspace *self)
{
  return self->container != NULL;
}

const char *
skerry_workspace_get_container (SkerryWorkspace *self, SkerryRuntime **runtime)
{
  *runtime = self->runtime;
  return self->container;
}

gboolean
skerry_workspace_has_unsent (SkerryWorkspace *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->has_unsent;
}

void
skerry_workspace_barrier_async (SkerryWorkspace *self, SkerryBarrier barrier, SkerryProgress *progress,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;
  g_autoptr (SkerrySyncThread) thread = dup_thread (self, &error);

  g_task_set_source_tag (task, skerry_workspace_barrier_async);
  if (thread != NULL)
    skerry_sync_thread_request (thread, barrier, progress, task);
  else
    g_task_return_error (task, error);
}

gboolean
skerry_workspace_barrier_finish (SkerryWorkspace *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
keep_result_cb (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

gboolean
skerry_workspace_barrier (SkerryWorkspace *self, SkerryBarrier barrier, SkerryProgress *progress,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerrySyncThread) thread = dup_thread (self, error);
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;

  if (thread == NULL)
    return FALSE;
  g_main_context_push_thread_default (context);

  g_autoptr (GTask) task = g_task_new (NULL, cancellable, keep_result_cb, &result);

  skerry_sync_thread_request (thread, barrier, progress, task);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return g_task_propagate_boolean (task, error);
}

static void
count_down_cb (GObject *source, GAsyncResult *result, gpointer count)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    g_message ("Changes may still wait in the sandbox %s: %s", SKERRY_WORKSPACE_OBJECT (source)->id, error->message);
  --*(guint *) count;
}

static gboolean
cancel_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

void
skerry_workspaces_close (guint seconds)
{
  g_autoptr (GList) all = workspaces != NULL ? g_hash_table_get_values (workspaces) : NULL;
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GSource) timeout = g_timeout_source_new_seconds (seconds);
  guint count = 0;

  g_source_set_callback (timeout, cancel_cb, cancellable, NULL);
  g_source_attach (timeout, context);
  g_main_context_push_thread_default (context);
  for (GList *link = all; link != NULL; link = link->next)
    if (skerry_workspace_is_attached (link->data))
      {
        count++;
        skerry_workspace_barrier_async (link->data, SKERRY_BARRIER_AFTER, NULL, cancellable, count_down_cb, &count);
      }
  while (count > 0)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  g_source_destroy (timeout);

  for (GList *link = all; link != NULL; link = link->next)
    skerry_workspace_detach (link->data);
  skerry_sync_threads_wait (seconds);
}

static void
skerry_workspace_finalize (GObject *object)
{
  SkerryWorkspace *self = SKERRY_WORKSPACE_OBJECT (object);

  g_hash_table_remove (workspaces, self->id);
  g_free (self->id);
  g_clear_pointer (&self->rules, skerry_rules_unref);
  g_clear_pointer (&self->project, skerry_project_unref);
  g_clear_pointer (&self->journal, skerry_journal_free);
  g_free (self->problem);
  g_free (self->next_problem);
  g_mutex_clear (&self->journal_lock);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (skerry_workspace_parent_class)->finalize (object);
}

static void
skerry_workspace_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryWorkspace *self = SKERRY_WORKSPACE_OBJECT (object);

  if (id == PROP_PROBLEM)
    g_value_set_string (value, self->problem);
  else
    g_value_set_uint (value, self->waiting[id == PROP_HELD ? SKERRY_WAITING_HELD : SKERRY_WAITING_CONFLICT]);
}

static void
skerry_workspace_class_init (SkerryWorkspaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_workspace_finalize;
  object_class->get_property = skerry_workspace_get_property;

  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  properties[PROP_HELD] = g_param_spec_uint ("held", NULL, NULL, 0, G_MAXUINT, 0, flags);
  properties[PROP_CONFLICTS] = g_param_spec_uint ("conflicts", NULL, NULL, 0, G_MAXUINT, 0, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  dependencies_signal = g_signal_new ("dependencies-changed", SKERRY_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                      NULL, G_TYPE_NONE, 0);
}

static void
skerry_workspace_init (SkerryWorkspace *self)
{
  g_mutex_init (&self->journal_lock);
  g_mutex_init (&self->lock);
  self->has_unsent = TRUE;
}

SkerryWorkspace *
skerry_workspace_obtain (const char *id)
{
  if (workspaces == NULL)
    workspaces = g_hash_table_new (g_str_hash, g_str_equal);

  SkerryWorkspace *self = g_hash_table_lookup (workspaces, id);

  if (self != NULL)
    return g_object_ref (self);
  self = g_object_new (SKERRY_TYPE_WORKSPACE, NULL);
  self->id = g_strdup (id);
  g_hash_table_insert (workspaces, self->id, self);
  return self;
}

char *
skerry_workspace_dup_folder (const char *id)
{
  g_autofree char *name = g_uri_escape_string (id, NULL, FALSE);

  /* An ID can come from a container's label, and deleting must stay inside this folder. */
  return skerry_data_path ("checkpoints", name[0] != '\0' ? g_strdelimit (name, ".", '+') : "+", NULL);
}

const char *
skerry_workspace_get_id (SkerryWorkspace *self)
{
  return self->id;
}

const char *
skerry_workspace_get_problem (SkerryWorkspace *self)
{
  return self->problem;
}

guint
skerry_workspace_get_waiting (SkerryWorkspace *self, SkerryWaitingKind kind)
{
  return self->waiting[kind];
}
