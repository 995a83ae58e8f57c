/* The way of a request to its place: the server, the project and the variables, the place itself, and then the run. */
#include "config.h"

#include "commands/skerry-command-runner-private.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "commands/jobs/skerry-jobs-private.h"
#include "commands/skerry-run-private.h"
#include "sandboxes/skerry-folder-rules.h"

/* The kernel's limit. */
#define MAX_ARGUMENT_SIZE ((gsize) 128 * 1024 - 1)
/* What a frame of the link holds, less what is put before the command. */
#define MAX_COMMAND_SIZE ((gsize) 255 * 1024)
#define MAX_REPORT ((gsize) 16 * 1024)
#define REPORT_SECONDS 60
#define TEST_SCRIPT                                          \
  "for line in 'uname -a' id 'node -v' 'python3 -V'; do\n"   \
  "  echo \"\\$ $line\"\n"                                   \
  "  if command -v \"${line%% *}\" >/dev/null; then $line\n" \
  "  else echo \"$1\"; fi\n"                                 \
  "done"

typedef struct
{
  SkerryRunOptions options;
  gboolean is_test;
  char *job_id;

  SkerryProfileSnapshot *profile;
  SkerryServer *server;
  SkerryDocker *local_docker; /* While the project is still as it was typed. */
  char *project;
  SkerryResolvedEnv *resolved_env;
  SkerryExecutor *executor;
  SkerryJob *job; /* It holds the place until its follower does. */
} Request;

static gpointer
ref_if_set (gpointer object)
{
  return object != NULL ? g_object_ref (object) : NULL;
}

static void
request_free (Request *request)
{
  g_strfreev ((char **) request->options.argv);
  g_clear_object (&request->options.progress);
  g_clear_object (&request->options.input);
  g_clear_object (&request->options.output);
  g_clear_object (&request->options.errors);
  g_clear_object (&request->options.stop);
  g_free (request->job_id);
  g_clear_pointer (&request->profile, skerry_profile_snapshot_unref);
  g_clear_object (&request->server);
  g_clear_object (&request->local_docker);
  g_free (request->project);
  g_clear_pointer (&request->resolved_env, skerry_resolved_env_unref);
  g_clear_object (&request->executor);
  g_clear_object (&request->job);
  g_free (request);
}

/* Takes @result and @error. */
static void
conclude (GTask *task, gpointer result, GDestroyNotify destroy, GError *error)
{
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);

  if (request->job != NULL)
    skerry_executor_release (request->executor);
  if (request->job_id != NULL && error != NULL)
    skerry_job_list_discard (self->jobs, request->job_id);
  self->n_starting_jobs -= request->job_id != NULL;
  self->n_runs--;
  skerry_command_runner_update_busy (self);
  skerry_task_return (task, result, destroy, error);
}

static void
fail (GTask *task, GError *error)
{
  conclude (task, NULL, NULL, error);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  SkerryRunResult *outcome = skerry_run_finish (result, &error);

  conclude (task, outcome, (GDestroyNotify) skerry_run_result_free, error);
}

static void
job_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);
  g_autoptr (SkerryRunResult) outcome = skerry_run_finish (result, NULL);
  SkerryProfile *profile = skerry_profiles_find (self->profiles, request->profile->id);

  /* If the answer was lost, the job may run all the same. Its follower finds out. */
  if (outcome != NULL && outcome->exit_status != 0 && !outcome->timed_out)
    {
      g_autofree char *cause = skerry_run_result_dup_text (outcome);

      fail (task, g_error_new (SKERRY_ERROR, SKERRY_ERROR_FAILED, _ ("The job did not start: %s"), g_strstrip (cause)));
      return;
    }

  request->job->cancelling = profile == NULL || !skerry_profile_get_enabled (profile);
  if (!self->closed)
    request->job->follower = skerry_job_follower_new (request->job, request->executor, self->profiles,
                                                      skerry_resolved_env_get_secrets (request->resolved_env));
  skerry_job_list_add (self->jobs, request->job);
  conclude (task, g_object_ref (request->job), g_object_unref, NULL);
}

static void
job_recorded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_store_put_finish (SKERRY_STORE (source), result, &error))
    {
      fail (task, error);
      return;
    }

  g_autofree char *seconds = g_strdup_printf ("%d", request->options.time_limit);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, request->job_id, seconds, NULL);
  g_strv_builder_addv (builder, (const char **) request->options.argv);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  SkerryRunOptions options = { .exec_op = SKERRY_EXEC_OP_START_JOB,
                               .argv = (const char *const *) arguments,
                               .time_limit = REPORT_SECONDS,
                               .max_output = MAX_REPORT };

  skerry_run_async (request->executor, &options, skerry_resolved_env_get_secrets (request->resolved_env), NULL,
                    job_started_cb, g_steal_pointer (&task));
}

/* The record comes first, so that no crash leaves a job running that Skerry does not know. */
static void
record_job (GTask *task)
{
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);

  request->job = skerry_job_new (request->job_id, request->executor, request->options.argv,
                                 skerry_resolved_env_get_secrets (request->resolved_env));
  skerry_executor_hold (request->executor);

  g_autoptr (JsonObject) record = skerry_job_to_json (request->job);

  skerry_store_put_async (self->store, SKERRY_JOB_RECORD_KIND, request->job_id, record, job_recorded_cb,
                          g_object_ref (task));
}

static void
executor_opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_executor_open_finish (request->executor, result, &error))
    {
      if (SKERRY_IS_CONTAINER_EXECUTOR (request->executor))
        skerry_container_executor_queue (SKERRY_CONTAINER_EXECUTOR (request->executor),
                                         skerry_command_runner_is_wanted (self, request->executor)
                                             ? SKERRY_CHORE_TIDY
                                             : SKERRY_CHORE_RETIRE,
                                         NULL, NULL);
      fail (task, error);
      return;
    }

  g_hash_table_remove (self->replaceable, request->executor);
  if (request->options.on_start != NULL)
    request->options.on_start (request->options.on_start_data);
  if (request->job_id != NULL)
    record_job (task);
  else
    skerry_run_async (request->executor, &request->options, skerry_resolved_env_get_secrets (request->resolved_env),
                      g_task_get_cancellable (task), ran_cb, g_object_ref (task));
}

static void
resolve_in_thread (GTask *task, gpointer profiles, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;

  if (request->local_docker != NULL)
    {
      g_autoptr (SkerryDisk) disk = skerry_disk_new (request->local_docker);
      g_autofree char *typed = g_steal_pointer (&request->project);

      request->project = skerry_folder_resolve (typed, disk, &error);
    }
  if (error == NULL)
    request->resolved_env =
        skerry_profiles_resolve (profiles, request->profile->id, request->is_test ? NULL : request->project,
                                 request->job_id, cancellable, &error);
  skerry_task_return (task, NULL, NULL, error);
}

static void
resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (error == NULL && skerry_profiles_find (self->profiles, request->profile->id) == NULL)
    skerry_fail (&error, SKERRY_ERROR_NOT_FOUND, _ ("The profile “%s” has been deleted."), request->profile->id);
  if (error != NULL)
    {
      fail (task, error);
      return;
    }

  request->executor =
      g_object_ref (skerry_command_runner_get_place (self, request->server, request->profile->id, request->project));

  SkerryExecutorNeeds needs = {
    .profile = request->profile,
    .resolved_env = request->resolved_env,
    .replace = request->options.replace || g_hash_table_contains (self->replaceable, request->executor),
    .progress = request->options.progress,
  };

  skerry_executor_open_async (request->executor, &needs, g_task_get_cancellable (task), executor_opened_cb,
                              g_object_ref (task));
}

static gboolean
choose_project (Request *request, GError **error)
{
  const SkerryServerKind *kind = skerry_server_get_kind (request->server);

  if (kind->is_remote || request->is_test)
    {
      g_free (request->project);
      request->project = g_strdup (request->is_test && kind->has_containers ? SKERRY_PROJECT_FOR_TEST
                                                                            : skerry_server_get_path (request->server));
      return TRUE;
    }

  request->local_docker = ref_if_set (skerry_engine_get_docker (skerry_server_get_engine (request->server)));
  if (request->local_docker == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  return request->project != NULL || skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The project folder is missing."));
}

static void
server_ensured_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_server_check_finish (request->server, result, &error) || !choose_project (request, &error))
    {
      fail (task, error);
      return;
    }

  g_autoptr (GTask) resolving =
      g_task_new (self->profiles, g_task_get_cancellable (task), resolved_cb, g_object_ref (task));

  g_task_set_task_data (resolving, request, NULL);
  skerry_task_run_in_thread (resolving, resolve_in_thread);
}

static gboolean
check (SkerryCommandRunner *self, const Request *request, GError **error)
{
  const char *const *argv = request->options.argv;
  gsize size = 0;

  if (!request->profile->enabled && !request->is_test)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The profile “%s” is turned off."), request->profile->id);
  if (argv[0] == NULL || *argv[0] == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The command is missing."));
  for (; *argv != NULL; argv++)
    {
      size += strlen (*argv) + 1;
      if (strlen (*argv) > MAX_ARGUMENT_SIZE || size > MAX_COMMAND_SIZE)
        return skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                            _ ("The command is too long: an argument must be under 128 KiB, and all of them 255 KiB."));
    }
  return request->job_id == NULL ||
         skerry_job_list_count_running (self->jobs, NULL) + self->n_starting_jobs <= SKERRY_JOBS_MAX_RUNNING ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("%d jobs are running already. Wait for one, or cancel one."),
                      SKERRY_JOBS_MAX_RUNNING);
}

static void
begin (GTask *task, const SkerryRunOptions *options, gboolean is_job, gboolean is_test)
{
  SkerryCommandRunner *self = g_task_get_source_object (task);
  Request *request = g_new (Request, 1);
  SkerryServer *server = NULL;
  GError *error = NULL;

  *request = (Request){
    .options = { .exec_op = options->exec_op,
                 .argv = (const char *const *) g_strdupv ((char **) options->argv),
                 .time_limit = options->time_limit,
                 .replace = options->replace,
                 .progress = ref_if_set (options->progress),
                 .on_start = options->on_start,
                 .on_start_data = options->on_start_data,
                 .input = ref_if_set (options->input),
                 .output = ref_if_set (options->output),
                 .errors = ref_if_set (options->errors),
                 .max_output = options->max_output,
                 .stop = ref_if_set (options->stop) },
    .is_test = is_test,
    .job_id = is_job ? skerry_job_id_new () : NULL,
    .profile = skerry_command_runner_look_up (self, options->profile, &server, &error),
    .project = g_strdup (options->project),
  };
  g_task_set_task_data (task, request, (GDestroyNotify) request_free);
  self->n_starting_jobs += is_job;
  self->n_runs++;
  if (request->profile == NULL || !check (self, request, &error))
    {
      fail (task, error);
      return;
    }

  if (options->time_limit == SKERRY_PROFILES_TIME_LIMIT)
    request->options.time_limit = (int) MIN (request->profile->time_limit, G_MAXINT);
  request->server = g_object_ref (server);
  skerry_command_runner_update_busy (self);
  skerry_server_ensure_async (server, g_task_get_cancellable (task), server_ensured_cb, g_object_ref (task));
}

void
skerry_command_runner_run_async (SkerryCommandRunner *self, const SkerryRunOptions *options, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_run_async);
  begin (task, options, FALSE, FALSE);
}

SkerryRunResult *
skerry_command_runner_run_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_command_runner_start_job_async (SkerryCommandRunner *self, const SkerryRunOptions *options,
                                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_start_job_async);
  begin (task, options, TRUE, FALSE);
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
    .time_limit = REPORT_SECONDS,
    .max_output = MAX_REPORT,
  };

  g_task_set_source_tag (task, skerry_command_runner_test_async);
  begin (task, &options, FALSE, TRUE);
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
