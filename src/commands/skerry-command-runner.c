#include "config.h"

#include "commands/skerry-command-runner.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "commands/skerry-image-collector.h"
#include "commands/skerry-profile-guard.h"
#include "commands/skerry-run-request.h"

#define MAX_TEST_OUTPUT ((gsize) 16 * 1024)
#define TEST_SECONDS 60
#define TEST_SCRIPT                                          \
  "for line in 'uname -a' id 'node -v' 'python3 -V'; do\n"   \
  "  echo \"\\$ $line\"\n"                                   \
  "  if command -v \"${line%% *}\" >/dev/null; then $line\n" \
  "  else echo \"$1\"; fi\n"                                 \
  "done"

struct _SkerryCommandRunner
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryStore *store;
  SkerryHostRules *shared_rules;
  SkerryCommandCopies *copies;
  SkerryExecutorPool *executors;
  SkerryCommandCleanup *cleanup;
  SkerryImageCollector *images;
  SkerryJobList *jobs;

  GHashTable *profile_states; /* By the profile's ID. */
  guint n_requests;
  gboolean busy;
};

/* What is kept here for one profile. */
typedef struct
{
  SkerryProfileImage *image;
  SkerryGuard *guard;
  char *server; /* The ID of the profile's server when it was last seen, to notice a move. */
} ProfileState;

static GParamSpec *busy_property;
static guint guard_added_signal;

G_DEFINE_FINAL_TYPE (SkerryCommandRunner, skerry_command_runner, G_TYPE_OBJECT)

static void
profile_state_free (ProfileState *state)
{
  skerry_profile_image_close (state->image);
  g_object_unref (state->image);
  g_object_unref (state->guard);
  g_free (state->server);
  g_free (state);
}

/* Made on demand, because another handler of the profiles' signals may ask for a new profile's before ours has run. */
static ProfileState *
get_profile_state (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *state = g_hash_table_lookup (self->profile_states, profile);

  if (state != NULL || skerry_profiles_find (self->profiles, profile) == NULL)
    return state;

  state = g_new0 (ProfileState, 1);
  state->image = skerry_profile_image_new ();
  state->guard = skerry_profile_guard_new (self->store, profile, self->shared_rules);
  g_hash_table_insert (self->profile_states, g_strdup (profile), state);
  g_signal_emit (self, guard_added_signal, 0, profile, state->guard);
  return state;
}

SkerryProfileImage *
skerry_command_runner_get_image (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *state = get_profile_state (self, profile);

  return state != NULL ? state->image : NULL;
}

SkerryGuard *
skerry_command_runner_get_guard (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *state = get_profile_state (self, profile);

  return state != NULL ? state->guard : NULL;
}

static const SkerryProfileSnapshot *
find_snapshot (SkerryCommandRunner *self, const char *id)
{
  SkerryProfile *profile = skerry_profiles_find (self->profiles, id);

  return profile != NULL ? skerry_profile_get_snapshot (profile) : NULL;
}

SkerryHistory *
skerry_command_runner_dup_history (SkerryCommandRunner *self, const char *profile, const char *project)
{
  const SkerryProfileSnapshot *snapshot = find_snapshot (self, profile);
  g_autoptr (GPtrArray) copies =
      skerry_command_copies_list (self->copies, snapshot != NULL ? snapshot->server : SKERRY_SERVER_LOCAL_ID);

  for (guint i = 0; i < copies->len; i++)
    {
      const SkerryGroupKey *key = skerry_command_copy_get_key (copies->pdata[i]);

      if (g_str_equal (key->profile, profile) && g_str_equal (key->project, project))
        return g_object_ref (skerry_command_copy_get_history (copies->pdata[i]));
    }
  return NULL;
}

SkerryHistory *
skerry_command_runner_dup_job_history (SkerryCommandRunner *self, SkerryJob *job)
{
  const char *id = skerry_job_get_history_id (job);

  return id != NULL ? skerry_history_obtain (id) : NULL;
}

static void
update_executor (SkerryCommandRunner *self, SkerryExecutor *executor)
{
  const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_executor_get_profile (executor));

  if (profile == NULL)
    return;

  const ProfileState *state = get_profile_state (self, profile->id);

  skerry_executor_set_profile (executor, state->image, state->guard,
                               skerry_profile_get_tokens (skerry_profiles_find (self->profiles, profile->id)),
                               profile->lifetime);
}

static void
executor_created_cb (SkerryCommandRunner *self, SkerryExecutor *executor)
{
  g_signal_connect_object (executor, "gone", G_CALLBACK (skerry_image_collector_run), self->images, G_CONNECT_SWAPPED);
  update_executor (self, executor);
}

void
skerry_command_runner_allow_replacing (SkerryCommandRunner *self, const char *profile)
{
  g_return_if_fail (profile != NULL);

  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, profile);

  for (guint i = 0; i < executors->len; i++)
    if (skerry_executor_count_holds (executors->pdata[i]) > 0)
      skerry_executor_set_replaceable (executors->pdata[i], TRUE);
}

/* A copy, since a job that ends leaves the list. */
static GPtrArray *
list_running_jobs (SkerryCommandRunner *self, const char *profile)
{
  GListModel *running = skerry_job_list_get_running (self->jobs);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (running); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (running, i);

      if (profile == NULL || g_str_equal (skerry_job_get_profile (job), profile))
        g_ptr_array_add (jobs, g_steal_pointer (&job));
    }
  return jobs;
}

static void
update_busy (SkerryCommandRunner *self)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);
  gboolean busy = self->n_requests > 0;

  for (guint i = 0; i < jobs->len; i++)
    {
      const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_job_get_profile (jobs->pdata[i]));

      busy |= profile != NULL && profile->host_folder == NULL && profile->network == SKERRY_NETWORK_GUARDED;
    }

  if (busy == self->busy)
    return;
  self->busy = busy;
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
}

static void
follow_profile (SkerryCommandRunner *self, const SkerryProfileSnapshot *profile)
{
  ProfileState *state = get_profile_state (self, profile->id);
  SkerryServer *server = skerry_servers_find (self->servers, profile->server, NULL);
  SkerryEngine *engine = server != NULL ? skerry_server_get_engine (server) : NULL;
  g_autofree char *former_id = g_steal_pointer (&state->server);

  state->server = g_strdup (profile->server);
  skerry_command_cleanup_profile_present (self->cleanup, profile->id, profile->server);
  skerry_profile_guard_update (state->guard, self->store, profile);
  skerry_profile_image_follow (state->image, engine != NULL ? skerry_engine_get_runtime (engine) : NULL, profile);
  if (former_id != NULL && !g_str_equal (former_id, profile->server))
    skerry_command_cleanup_profile_moved (self->cleanup, profile->id, former_id);
}

static void
follow_profiles (SkerryCommandRunner *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);

      follow_profile (self, skerry_profile_get_snapshot (profile));
    }

  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, NULL);

  for (guint i = 0; i < executors->len; i++)
    update_executor (self, executors->pdata[i]);
  skerry_image_collector_run (self->images);
  update_busy (self);
}

static void
turned_off_cb (SkerryCommandRunner *self, const char *profile)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, profile);

  for (guint i = 0; i < jobs->len; i++)
    skerry_job_cancel (jobs->pdata[i]);
}

static void
profile_deleted_cb (SkerryCommandRunner *self, SkerryProfile *profile)
{
  const char *id = skerry_profile_get_id (profile);
  ProfileState *state = g_hash_table_lookup (self->profile_states, id);
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, id);

  for (guint i = 0; i < jobs->len; i++)
    {
      /* On a plain host there is no container whose removal would end the job. */
      skerry_job_cancel (jobs->pdata[i]);
      skerry_job_lose (jobs->pdata[i]);
    }

  if (state != NULL)
    skerry_profile_guard_forget (state->guard, self->store, id);
  g_hash_table_remove (self->profile_states, id);
  skerry_command_cleanup_profile_deleted (self->cleanup, id, skerry_profile_get_snapshot (profile)->server);
  skerry_image_collector_profile_deleted (self->images, id);
  skerry_image_collector_run (self->images);
}

/* A job whose profile or server is unknown is not lost for that, since the administrator's file may be unreadable for a
 * while. The job is followed without its profile, and waits for its server. */
static void
pick_up_job (SkerryCommandRunner *self, SkerryJob *job)
{
  const char *profile_id = skerry_job_get_profile (job);
  const char *server_id = skerry_job_get_server (job);
  const SkerryProfileSnapshot *profile = find_snapshot (self, profile_id);
  SkerryServer *server = skerry_servers_find (self->servers, server_id, NULL);
  gboolean profile_deleted =
      profile == NULL && skerry_command_cleanup_has_departed (self->cleanup, profile_id, server_id);

  if (profile_deleted || (server == NULL && skerry_job_get_cancelling (job)))
    {
      skerry_job_lose (job);
      return;
    }
  if (server == NULL || skerry_job_list_is_followed (self->jobs, job))
    return;

  g_autoptr (SkerryExecutor) executor =
      skerry_executor_pool_obtain (self->executors, server, profile_id, skerry_job_get_project (job));

  skerry_job_list_follow (self->jobs, job, executor, NULL);

  /* Skerry may have ended between turning the profile off and cancelling its jobs. But while the administrator's file
   * has a problem, this may be another profile with the same ID. */
  if (profile != NULL && !profile->enabled && skerry_profiles_get_problem (self->profiles) == NULL)
    skerry_job_cancel (job);
}

static void
engine_changed_cb (SkerryCommandRunner *self, GParamSpec *pspec, SkerryEngine *engine)
{
  follow_profiles (self);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      if (skerry_server_get_engine (server) == engine)
        skerry_command_cleanup_sweep (self->cleanup, server);
    }
}

static void
host_changed_cb (SkerryCommandRunner *self, GParamSpec *pspec, SkerryServer *server)
{
  skerry_command_cleanup_sweep (self->cleanup, server);
}

/* Sweeps @server now, and whenever it is connected again. */
static void
follow_server (SkerryCommandRunner *self, SkerryServer *server)
{
  SkerryEngine *engine = skerry_server_get_engine (server);

  if (engine != NULL)
    g_signal_connect_object (engine, "notify::runtime", G_CALLBACK (engine_changed_cb), self, G_CONNECT_SWAPPED);
  else
    g_signal_connect_object (server, "notify::state", G_CALLBACK (host_changed_cb), self, G_CONNECT_SWAPPED);
  skerry_command_cleanup_sweep (self->cleanup, server);
}

static void
servers_changed_cb (SkerryCommandRunner *self, guint position, guint n_removed, guint n_added)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  /* Jobs first, so that they hold their executors before a sweep could retire those. */
  for (guint i = 0; i < jobs->len; i++)
    pick_up_job (self, jobs->pdata[i]);

  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      follow_server (self, server);
    }
}

static char *
find_user_cb (SkerryCommandRunner *self, SkerryServer *server)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      SkerryJob *job = jobs->pdata[i];

      if (g_str_equal (skerry_job_get_server (job), skerry_server_get_id (server)) && !skerry_job_get_cancelling (job))
        return g_strdup_printf (_ ("The job %s still runs there. Cancel it first."), skerry_job_get_id (job));
    }
  return NULL;
}

static void
start_request (SkerryCommandRunner *self, SkerryRunRequestKind kind, const SkerryRunOptions *options,
               GAsyncReadyCallback finished_cb, GTask *task)
{
  SkerryRunContext context = { self->profiles, self->servers, self->executors,
                               self->cleanup,  self->jobs,    skerry_store_get_id (self->store) };

  self->n_requests++;
  update_busy (self);
  skerry_run_request_async (&context, kind, options, g_task_get_cancellable (task), finished_cb, g_object_ref (task));
}

/* Takes @result and @error. */
static void
end_request (GTask *task, gpointer result, GDestroyNotify destroy, GError *error)
{
  SkerryCommandRunner *self = g_task_get_source_object (task);

  self->n_requests--;
  update_busy (self);
  skerry_task_return (task, result, destroy, error);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  SkerryRunResult *outcome = skerry_run_request_finish (result, &error);

  end_request (task, outcome, (GDestroyNotify) skerry_run_result_free, error);
}

void
skerry_command_runner_run_async (SkerryCommandRunner *self, const SkerryRunOptions *options, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (options != NULL && options->argv != NULL);

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_run_async);
  start_request (self, SKERRY_RUN_REQUEST_COMMAND, options, ran_cb, task);
}

SkerryRunResult *
skerry_command_runner_run_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
job_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  SkerryJob *job = skerry_run_request_finish_job (result, &error);

  end_request (task, job, g_object_unref, error);
}

void
skerry_command_runner_start_job_async (SkerryCommandRunner *self, const SkerryRunOptions *options,
                                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (options != NULL && options->argv != NULL);

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_start_job_async);
  start_request (self, SKERRY_RUN_REQUEST_JOB, options, job_started_cb, task);
}

SkerryJob *
skerry_command_runner_start_job_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_command_runner_test_async (SkerryCommandRunner *self, const char *profile, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  SkerryRunOptions options = {
    .profile = profile,
    .argv = (const char *[]){ "sh", "-c", TEST_SCRIPT, "sh", _ ("Not installed"), NULL },
    .time_limit = TEST_SECONDS,
    .max_output = MAX_TEST_OUTPUT,
  };

  g_task_set_source_tag (task, skerry_command_runner_test_async);
  start_request (self, SKERRY_RUN_REQUEST_TEST, &options, ran_cb, task);
}

char *
skerry_command_runner_test_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  g_autoptr (SkerryRunResult) outcome = g_task_propagate_pointer (G_TASK (result), error);
  g_autofree char *text = outcome != NULL ? skerry_run_result_dup_text (outcome) : NULL;

  if (outcome == NULL || outcome->exit_status < SKERRY_STATUS_TIMED_OUT)
    return g_steal_pointer (&text);
  skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The test ended with status %d: %s"), outcome->exit_status,
               g_strstrip (text));
  return NULL;
}

/* Waits for the engine of the profile's server. @ensured_cb gets @task, whose data is then the profile's snapshot. */
static void
ensure_engine (SkerryCommandRunner *self, const char *id, GAsyncReadyCallback ensured_cb, GTask *task)
{
  GError *error = NULL;
  SkerryProfileSnapshot *profile = skerry_profiles_dup_snapshot (self->profiles, id, &error);

  if (profile == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  g_task_set_task_data (task, profile, (GDestroyNotify) skerry_profile_snapshot_unref);

  SkerryServer *server = skerry_servers_find (self->servers, profile->server, &error);

  if (server == NULL)
    g_task_return_error (task, error);
  else if (!skerry_server_has_containers (server))
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT,
                             _ ("“%s” is a plain SSH host, which has no image and no persistent folder."),
                             skerry_server_get_name (server));
  else
    skerry_server_ensure_async (server, NULL, ensured_cb, g_object_ref (task));
}

/* If the result is FALSE, @task has been given an error. */
static gboolean
ensure_engine_finish (SkerryServer *server, GAsyncResult *result, GTask *task)
{
  SkerryCommandRunner *self = g_task_get_source_object (task);
  const SkerryProfileSnapshot *profile = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_server_check_finish (server, result, &error))
    g_task_return_error (task, error);
  else if (skerry_engine_get_state (skerry_server_get_engine (server)) != SKERRY_ENGINE_READY)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  else if (get_profile_state (self, profile->id) == NULL)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND, _ ("The profile “%s” has been deleted."),
                             profile->id);
  else
    return TRUE;
  return FALSE;
}

static void
ready_to_prepare_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  const SkerryProfileSnapshot *profile = g_task_get_task_data (task);
  SkerryServer *server = SKERRY_SERVER (source);

  if (ensure_engine_finish (server, result, task))
    skerry_profile_image_prepare (skerry_command_runner_get_image (self, profile->id),
                                  skerry_engine_get_runtime (skerry_server_get_engine (server)), profile,
                                  g_object_ref (task));
}

void
skerry_command_runner_prepare_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_prepare_async);
  ensure_engine (self, profile, ready_to_prepare_cb, task);
}

static void
emptied_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_executor_finish (SKERRY_EXECUTOR (source), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
ready_to_empty_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  const SkerryProfileSnapshot *profile = g_task_get_task_data (task);
  SkerryServer *server = SKERRY_SERVER (source);

  if (!ensure_engine_finish (server, result, task))
    return;

  g_autoptr (SkerryExecutor) executor =
      skerry_executor_pool_obtain (self->executors, server, profile->id, SKERRY_PROJECT_FOR_EMPTYING);

  skerry_executor_empty_volume_async (executor, profile->persistent_volume, emptied_cb, g_object_ref (task));
}

void
skerry_command_runner_empty_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_empty_async);
  ensure_engine (self, profile, ready_to_empty_cb, task);
}

void
skerry_command_runner_remove_containers_async (SkerryCommandRunner *self, GAsyncReadyCallback callback,
                                               gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_remove_containers_async);
  skerry_command_cleanup_remove_all (self->cleanup, task);
}

gboolean
skerry_command_runner_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

SkerryJobList *
skerry_command_runner_get_jobs (SkerryCommandRunner *self)
{
  return self->jobs;
}

SkerryExecutorPool *
skerry_command_runner_get_executors (SkerryCommandRunner *self)
{
  return self->executors;
}

gboolean
skerry_command_runner_get_busy (SkerryCommandRunner *self)
{
  return self->busy;
}

void
skerry_command_runner_close (SkerryCommandRunner *self)
{
  GHashTableIter iter;
  ProfileState *state;

  skerry_command_cleanup_close (self->cleanup);
  for (g_hash_table_iter_init (&iter, self->profile_states); g_hash_table_iter_next (&iter, NULL, (gpointer *) &state);)
    skerry_profile_image_close (state->image);
  skerry_job_list_close (self->jobs);
}

static void
skerry_command_runner_finalize (GObject *object)
{
  SkerryCommandRunner *self = SKERRY_COMMAND_RUNNER (object);

  skerry_command_runner_close (self);
  g_object_unref (self->jobs);
  g_object_unref (self->images);
  g_object_unref (self->cleanup);
  g_object_unref (self->executors);
  g_object_unref (self->copies);
  g_hash_table_unref (self->profile_states);
  g_object_unref (self->shared_rules);
  g_object_unref (self->store);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);
  G_OBJECT_CLASS (skerry_command_runner_parent_class)->finalize (object);
}

static void
skerry_command_runner_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_COMMAND_RUNNER (object)->busy);
}

static void
skerry_command_runner_class_init (SkerryCommandRunnerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = skerry_command_runner_finalize;
  object_class->get_property = skerry_command_runner_get_property;

  busy_property = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, busy_property);
  guard_added_signal = g_signal_new ("guard-added", SKERRY_TYPE_COMMAND_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                     G_TYPE_NONE, 2, G_TYPE_STRING, SKERRY_TYPE_GUARD);
}

static void
skerry_command_runner_init (SkerryCommandRunner *self)
{
  self->profile_states = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) profile_state_free);
}

SkerryCommandRunner *
skerry_command_runner_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store, SkerryKeyring *keyring,
                           SkerryHostRules *shared_rules)
{
  SkerryCommandRunner *self = g_object_new (SKERRY_TYPE_COMMAND_RUNNER, NULL);

  self->profiles = g_object_ref (profiles);
  self->servers = g_object_ref (servers);
  self->store = g_object_ref (store);
  self->shared_rules = g_object_ref (shared_rules);
  self->copies = skerry_command_copies_new (store, profiles);
  self->executors = skerry_executor_pool_new (keyring, self->copies);
  self->cleanup = skerry_command_cleanup_new (self->executors, profiles, servers, store);
  self->images = skerry_image_collector_new (profiles, servers, store);
  self->jobs = skerry_job_list_new (store, profiles);

  g_signal_connect_object (self->executors, "created", G_CALLBACK (executor_created_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "changed", G_CALLBACK (follow_profiles), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "turned-off", G_CALLBACK (turned_off_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "removed", G_CALLBACK (profile_deleted_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->jobs, "notify::n-running", G_CALLBACK (update_busy), self, G_CONNECT_SWAPPED);
  follow_profiles (self);
  servers_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (servers)));
  return self;
}
