/* Runs each sandbox's jobs one after the other, and shows their outcome on the sandbox. */
#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-sandboxes-private.h"

#define RECONCILE_AGAIN_SECONDS (SKERRY_REFRESH_LATER_SECONDS - 2)

static void begin (GTask *task);

static gboolean
is_asked_for (const SkerrySandboxOperation *job)
{
  return job->sandbox == NULL || job->operation != SKERRY_OPERATION_NONE;
}

static void
count_job (SkerrySandboxes *self, const SkerrySandboxOperation *job, int change)
{
  if (!is_asked_for (job))
    return;
  self->n_jobs += change;
  if (self->n_jobs == (change > 0 ? 1 : 0))
    g_object_notify (G_OBJECT (self), "busy");
}

static SkerryHostRules *
get_rules (SkerrySandbox *sandbox)
{
  return skerry_guard_get_own_rules (skerry_sandbox_get_guard (sandbox));
}

static void
show_outcome (SkerrySandboxes *self, SkerrySandboxOperation *job, const GError *error)
{
  SkerrySandbox *sandbox = job->sandbox;
  gboolean same_engine =
      job->docker != NULL && job->docker == skerry_engine_get_docker (skerry_server_get_engine (job->server));

  g_object_freeze_notify (G_OBJECT (sandbox));
  if (job->record != NULL && !g_str_equal (job->record->generation, sandbox->record->generation))
    skerry_sandbox_take_record (sandbox, g_steal_pointer (&job->record));
  if (job->spec != NULL && error == NULL)
    skerry_host_rules_edit (get_rules (sandbox), (const char *const *) job->hosts_before,
                            (const char *const *) job->spec->allowed_hosts);

  if (job->run == skerry_sandbox_operation_reconcile && error != NULL && job->group != NULL)
    {
      g_free (job->notice);
      job->notice = g_strdup (error->message);
    }
  if (is_asked_for (job) || job->notice != NULL || sandbox->reconcile_after != 0)
    {
      g_free (sandbox->notice);
      sandbox->notice = g_steal_pointer (&job->notice);
    }
  sandbox->settled_at = g_get_monotonic_time ();
  sandbox->reconcile_after =
      error != NULL && !is_asked_for (job) ? sandbox->settled_at + RECONCILE_AGAIN_SECONDS * G_USEC_PER_SEC : 0;
  sandbox->out_of_memory &= !is_asked_for (job) || error != NULL;

  if (same_engine && job->group != NULL)
    skerry_sandbox_set_group (sandbox, job->docker, job->group);
  if (error == NULL)
    skerry_sandbox_attach (sandbox);
  skerry_sandbox_set_operation (sandbox, SKERRY_OPERATION_NONE);
  g_object_thaw_notify (G_OBJECT (sandbox));
}

/* A creation or deletion that failed for want of the engine leaves parts for the watcher to clear away. */
static void
doom_if_recorded (SkerrySandboxes *self, const char *id)
{
  g_autoptr (JsonObject) object = skerry_store_dup (self->context.store, SKERRY_RECORD_KIND, id);
  SkerryRecord *record = object != NULL ? skerry_record_from_json (object, NULL) : NULL;

  if (record != NULL)
    g_ptr_array_add (self->pending_delete, skerry_sandbox_new (record, &self->context));
}

/* Events that came during a job were passed over. */
static void
look_again (SkerrySandboxes *self, const SkerryRecord *record, gboolean at_once)
{
  skerry_sandboxes_update_watchers (self);

  SkerryWatcher *watcher = record != NULL ? g_hash_table_lookup (self->watchers, record->server) : NULL;

  if (watcher != NULL && at_once)
    skerry_watcher_refresh (watcher);
  else if (watcher != NULL)
    skerry_watcher_refresh_later (watcher);
}

/* Takes @error. */
static void
end (GTask *running, GError *error)
{
  g_autoptr (GTask) task = running;
  SkerrySandboxes *self = g_task_get_source_object (task);
  SkerrySandboxOperation *job = g_task_get_task_data (task);
  SkerrySandbox *sandbox = job->sandbox;
  guint claim;

  if (job->progress != NULL)
    skerry_progress_flush (job->progress);
  if (job->spec != NULL && g_ptr_array_find_with_equal_func (self->claimed_names, job->spec->name, g_str_equal, &claim))
    g_ptr_array_remove_index (self->claimed_names, claim);
  if (job->run == skerry_sandbox_operation_delete || (job->run == skerry_sandbox_operation_create && error != NULL))
    self->deleted_at = g_get_monotonic_time ();

  if (sandbox != NULL)
    {
      show_outcome (self, job, error);
      if (job->run == skerry_sandbox_operation_delete && error == NULL && !sandbox->deleted)
        skerry_sandboxes_remove (self, sandbox);
      else if (job->operation == SKERRY_OPERATION_DELETE && job->record != NULL && job->record->pending_delete)
        {
          doom_if_recorded (self, job->record->id);
          skerry_sandboxes_remove (self, sandbox);
        }
      g_queue_pop_head (&sandbox->jobs);
      if (!g_queue_is_empty (&sandbox->jobs))
        begin (g_queue_peek_head (&sandbox->jobs));
    }
  else if (error == NULL)
    {
      sandbox =
          skerry_sandboxes_add (self, g_steal_pointer (&job->record), job->group ? job->docker : NULL, job->group);
      sandbox->settled_at = g_get_monotonic_time ();
      skerry_sandbox_attach (sandbox);
    }
  else if (job->record != NULL)
    doom_if_recorded (self, job->record->id);

  look_again (self, sandbox != NULL ? sandbox->record : job->record, error == NULL || is_asked_for (job));
  skerry_task_return (task, error == NULL ? g_object_ref (sandbox) : NULL, g_object_unref, error);
  count_job (self, job, -1);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  end (task, error);
}

static void
run_in_thread (GTask *worker, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerrySandboxOperation *job = data;
  GError *error = NULL;
  gboolean done = job->run (job, &error);

  if (job->docker != NULL)
    job->group = skerry_group_fetch (job->docker, job->record->id, NULL);
  if (done)
    g_task_return_boolean (worker, TRUE);
  else
    g_task_return_error (worker, error);
}

static gboolean
choose_engine (SkerrySandboxOperation *job, GError **error)
{
  SkerrySandbox *sandbox = job->sandbox;
  g_autoptr (GError) cause = NULL;
  g_autoptr (SkerryDocker) docker = job->server != NULL ? skerry_watcher_dup_docker (job->server, &cause) : NULL;

  if (docker != NULL &&
      (sandbox == NULL || g_str_equal (sandbox->record->engine_id, skerry_docker_get_info (docker)->id)))
    {
      job->docker = g_steal_pointer (&docker);
      return TRUE;
    }
  /* Another machine may be gone for good, so the user can give up a sandbox that is out of reach there. */
  if (sandbox != NULL && job->run == skerry_sandbox_operation_delete &&
      (docker != NULL || (skerry_sandbox_get_server (sandbox) != NULL && is_asked_for (job))))
    return TRUE;

  if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  else if (sandbox != NULL)
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is on another engine, last seen at %s."),
                 sandbox->record->engine_address);
  return FALSE;
}

static gboolean
prepare (SkerrySandboxes *self, SkerrySandboxOperation *job, GError **error)
{
  if (job->sandbox != NULL && job->sandbox->deleted)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
  if (!choose_engine (job, error))
    return FALSE;

  if (job->sandbox != NULL)
    job->record = skerry_record_copy (job->sandbox->record);
  else
    {
      const SkerryDockerInfo *engine = skerry_docker_get_info (job->docker);
      g_autofree char *id = g_uuid_string_random ();

      job->record = skerry_record_new (id, job->spec, engine);
      g_free (job->record->server);
      job->record->server = g_strdup (engine->remote ? skerry_server_get_id (job->server) : "");
    }
  job->disk = skerry_disk_new (job->docker);
  job->store = g_object_ref (self->context.store);
  job->keyring = g_object_ref (self->context.keyring);
  job->profiles = g_object_ref (self->context.profiles);
  return TRUE;
}

static void
start_worker (GTask *task)
{
  SkerrySandboxOperation *job = g_task_get_task_data (task);
  g_autoptr (GTask) worker = g_task_new (NULL, NULL, ran_cb, task);
  GError *error = NULL;

  if (!prepare (g_task_get_source_object (task), job, &error))
    {
      g_task_return_error (worker, error);
      return;
    }

  if (job->sandbox != NULL)
    skerry_sandbox_set_operation (job->sandbox, job->operation);
  if (job->run == skerry_sandbox_operation_stop || job->run == skerry_sandbox_operation_restart ||
      job->run == skerry_sandbox_operation_delete)
    skerry_sandbox_detach (job->sandbox);
  g_task_set_task_data (worker, job, NULL);
  /* The other operations may build an image. */
  if (job->operation == SKERRY_OPERATION_STOP || job->operation == SKERRY_OPERATION_DELETE)
    skerry_task_run_in_thread (worker, run_in_thread);
  else
    skerry_task_run_long_in_thread (worker, run_in_thread);
}

static void
reached_cb (GObject *server, GAsyncResult *result, gpointer task)
{
  start_worker (task);
}

static void
begin (GTask *task)
{
  SkerrySandboxOperation *job = g_task_get_task_data (task);

  if (job->server == NULL || !skerry_server_is_remote (job->server))
    {
      start_worker (task);
      return;
    }
  if (job->sandbox != NULL)
    skerry_sandbox_set_operation (job->sandbox, job->operation);
  skerry_server_ensure_async (job->server, NULL, reached_cb, task);
}

/* A sandbox whose server is no longer listed gets none. */
static gboolean
choose_server (SkerrySandboxes *self, SkerrySandboxOperation *job, GError **error)
{
  const SkerryRecord *record = job->sandbox != NULL ? job->sandbox->record : NULL;
  g_autofree char *id =
      skerry_inheritance_choose_server (self->context.profiles, job->spec ? job->spec->profile : "", record, error);
  SkerryServer *server = id != NULL ? skerry_servers_find (self->context.servers, id, record ? NULL : error) : NULL;

  g_set_object (&job->server, server);
  return id != NULL && (server != NULL || record != NULL);
}

/* The job's pointers are borrowed. */
static void
submit (SkerrySandboxes *self, SkerrySandboxOperation wanted, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  SkerrySandboxOperation *job = g_memdup2 (&wanted, sizeof wanted);
  GError *error = NULL;

  job->sandbox = wanted.sandbox != NULL ? g_object_ref (wanted.sandbox) : NULL;
  job->progress = wanted.progress != NULL ? g_object_ref (wanted.progress) : NULL;
  job->cancellable = wanted.cancellable != NULL ? g_object_ref (wanted.cancellable) : NULL;
  job->spec = wanted.spec != NULL ? skerry_spec_copy (wanted.spec) : NULL;
  g_task_set_task_data (task, job, (GDestroyNotify) skerry_sandbox_operation_free);

  if ((job->spec != NULL && (!skerry_spec_check (job->spec, &error) ||
                             !skerry_sandboxes_check_name (self, job->spec->name, job->sandbox, &error))) ||
      !choose_server (self, job, &error))
    {
      g_task_return_error (task, error);
      g_object_unref (task);
      return;
    }
  if (job->spec != NULL)
    g_ptr_array_add (self->claimed_names, g_strdup (job->spec->name));
  if (job->run == skerry_sandbox_operation_edit && skerry_sandbox_get_guard (job->sandbox) != NULL)
    job->hosts_before = skerry_host_rules_dup_allowed (get_rules (job->sandbox));

  count_job (self, job, 1);
  if (job->sandbox != NULL)
    g_queue_push_tail (&job->sandbox->jobs, task);
  if (job->sandbox == NULL || job->sandbox->jobs.length == 1)
    begin (task);
}

void
skerry_sandboxes_queue (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerrySandboxOperationFunc run)
{
  GTask *last = g_queue_peek_tail (&sandbox->jobs);

  /* One that has not begun yet will see whatever this one would. */
  if (sandbox->jobs.length < 2 || ((SkerrySandboxOperation *) g_task_get_task_data (last))->run != run)
    submit (self, (SkerrySandboxOperation){ run, SKERRY_OPERATION_NONE, sandbox }, NULL, NULL);
}

void
skerry_sandboxes_reconcile (SkerrySandboxes *self, SkerrySandbox *sandbox)
{
  if (!skerry_record_is_foreign (sandbox->record))
    skerry_sandboxes_queue (self, sandbox, skerry_sandbox_operation_reconcile);
}

void
skerry_sandboxes_create_async (SkerrySandboxes *self, const SkerrySpec *spec, SkerryKeyStorage key_storage,
                               SkerryProgress *progress, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  submit (self,
          (SkerrySandboxOperation){ skerry_sandbox_operation_create, .spec = (SkerrySpec *) spec,
                                    .key_storage = key_storage, .progress = progress, .cancellable = cancellable },
          callback, user_data);
}

SkerrySandbox *
skerry_sandboxes_create_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_sandboxes_edit_async (SkerrySandboxes *self, SkerrySandbox *sandbox, const SkerrySpec *spec,
                             SkerryKeyStorage key_storage, SkerryProgress *progress, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  submit (self,
          (SkerrySandboxOperation){ skerry_sandbox_operation_edit, SKERRY_OPERATION_EDIT, sandbox,
                                    .spec = (SkerrySpec *) spec, .key_storage = key_storage, .progress = progress,
                                    .cancellable = cancellable },
          callback, user_data);
}

void
skerry_sandboxes_start_async (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerryProgress *progress,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  submit (self,
          (SkerrySandboxOperation){ skerry_sandbox_operation_start, SKERRY_OPERATION_START, sandbox,
                                    .progress = progress },
          callback, user_data);
}

void
skerry_sandboxes_stop_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  submit (self, (SkerrySandboxOperation){ skerry_sandbox_operation_stop, SKERRY_OPERATION_STOP, sandbox }, callback,
          user_data);
}

void
skerry_sandboxes_restart_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  submit (self, (SkerrySandboxOperation){ skerry_sandbox_operation_restart, SKERRY_OPERATION_RESTART, sandbox },
          callback, user_data);
}

void
skerry_sandboxes_delete_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  submit (self, (SkerrySandboxOperation){ skerry_sandbox_operation_delete, SKERRY_OPERATION_DELETE, sandbox }, callback,
          user_data);
}

gboolean
skerry_sandboxes_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  g_autoptr (SkerrySandbox) sandbox = g_task_propagate_pointer (G_TASK (result), error);

  return sandbox != NULL;
}
