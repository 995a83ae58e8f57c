#include "config.h"

#include "commands/skerry-run-request.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "workspace/skerry-project-search.h"

/* The kernel's limit. */
#define MAX_ARGUMENT_SIZE ((gsize) 128 * 1024 - 1)
/* What a frame of the link holds, less what is put before the command. */
#define MAX_COMMAND_SIZE ((gsize) 255 * 1024)
#define MAX_START_JOB_OUTPUT ((gsize) 16 * 1024)
#define START_JOB_SECONDS 60
#define MAX_LABEL_CHARACTERS 2000
/* FOLDER MESSAGE ARGUMENT…: only the sandbox can tell whether it has the folder. */
#define IN_FOLDER                                                                           \
  "cd -P -- \"$1\" 2>/dev/null || { printf 'skerry: %s\\n' \"$2\" >&2; exit " G_STRINGIFY ( \
      SKERRY_STATUS_NOT_RUN) "; }; shift 2; exec \"$@\""

typedef struct
{
  SkerryRunContext context;
  SkerryRunRequestKind kind;
  SkerryRunOptions options;
  char *job_id; /* Reserved in the job list. */

  SkerryProfileSnapshot *profile;
  SkerryServer *server;
  gboolean is_typed; /* The project is a path as typed, which the worker must resolve. */
  char *project;
  char *subfolder; /* The working folder's path in the project, if the project was found above it. */
  GStrv argv;      /* The command, after what takes it to its folder. */
  SkerryResolvedEnv *resolved_env;
  SkerryFileChoices *new_choices;
  SkerryFileChoices *choices; /* The profile's and the project's. */
  SkerryRuntime *runtime;     /* NULL on a plain SSH host. */
  SkerryExecutor *executor;   /* Once it is set, the request waits to be admitted, and is dismissed at its end. */
  SkerryProfile *watched;     /* While it waits. */
  gboolean profile_has_changed;
  gboolean holds_executor;
  SkerryHistory *history; /* Set while the request has a turn to end. A job's follower takes that over. */
  SkerryJob *job;
  SkerryTurnReport report; /* Collects the hosts. A job's follower takes that over too. */

  /* These wait for the end of the turn. */
  SkerryRunResult *outcome;
  GError *error;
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
  g_free ((char *) request->options.cwd);
  g_free (request->project);
  g_free (request->subfolder);
  g_strfreev (request->argv);
  g_clear_pointer (&request->resolved_env, skerry_resolved_env_unref);
  g_clear_pointer (&request->new_choices, skerry_file_choices_free);
  g_clear_pointer (&request->choices, skerry_file_choices_free);
  g_clear_object (&request->runtime);
  g_clear_object (&request->executor);
  g_clear_object (&request->job);
  skerry_turn_report_clear (&request->report);
  g_free (request);
}

/* Takes @result and @error. */
static void
conclude (GTask *task, gpointer result, GDestroyNotify destroy, GError *error)
{
  Request *request = g_task_get_task_data (task);

  if (request->holds_executor)
    {
      g_signal_handlers_disconnect_by_data (request->executor, request);
      skerry_executor_release (request->executor);
    }
  if (request->executor != NULL)
    skerry_executor_dismiss (request->executor);
  if (request->job_id != NULL && error != NULL)
    skerry_job_list_discard (request->context.jobs, request->job_id);
  skerry_task_return (task, result, destroy, error);
}

static void
turn_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);

  if (request->outcome != NULL)
    skerry_command_turn_end_finish (result, &request->outcome->report);
  conclude (task, g_steal_pointer (&request->outcome), (GDestroyNotify) skerry_run_result_free,
            g_steal_pointer (&request->error));
}

/* Takes @outcome and @error, one of which is NULL. */
static void
end_turn_and_conclude (GTask *task, SkerryRunResult *outcome, GError *error)
{
  Request *request = g_task_get_task_data (task);
  g_autoptr (SkerryHistory) history = g_steal_pointer (&request->history);

  if (history == NULL)
    {
      conclude (task, outcome, (GDestroyNotify) skerry_run_result_free, error);
      return;
    }
  request->outcome = outcome;
  request->error = error;
  skerry_command_turn_end_async (history, request->executor, turn_ended_cb, g_object_ref (task));
}

static void
fail (GTask *task, GError *error)
{
  end_turn_and_conclude (task, NULL, error);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;
  SkerryRunResult *outcome = skerry_run_finish (result, &error);

  if (outcome != NULL)
    outcome->report.refused_hosts = g_steal_pointer (&request->report.refused_hosts);
  end_turn_and_conclude (task, outcome, error);
}

static void
job_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryRunResult) outcome = skerry_run_finish (result, &error);
  SkerryProfile *profile = skerry_profiles_find (request->context.profiles, request->profile->id);

  /* If the answer was lost, the job may run all the same. Its follower finds out. */
  if (outcome == NULL)
    g_message ("The start of job %s was not confirmed: %s", request->job_id, error->message);
  else if (outcome->exit_status != 0 && !outcome->timed_out)
    {
      g_autofree char *cause = skerry_run_result_dup_text (outcome);

      fail (task, g_error_new (SKERRY_ERROR, SKERRY_ERROR_FAILED, _ ("The job did not start: %s"), g_strstrip (cause)));
      return;
    }

  /* The profile may have been turned off or deleted while the job was not yet in the list. */
  if (profile == NULL || !skerry_profile_get_enabled (profile))
    skerry_job_cancel (request->job);
  skerry_job_edit_report (request->job)->refused_hosts = g_steal_pointer (&request->report.refused_hosts);
  skerry_job_list_follow (request->context.jobs, request->job, request->executor,
                          skerry_resolved_env_get_secrets (request->resolved_env));
  skerry_job_list_add (request->context.jobs, request->job);
  g_clear_object (&request->history);
  conclude (task, g_object_ref (request->job), g_object_unref, NULL);
}

static void
job_recorded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_job_list_record_finish (request->context.jobs, result, &error))
    {
      fail (task, error);
      return;
    }

  g_autofree char *seconds = g_strdup_printf ("%d", request->options.time_limit);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, request->job_id, seconds, NULL);
  g_strv_builder_addv (builder, (const char **) request->argv);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  SkerryRunOptions options = { .exec_op = SKERRY_EXEC_OP_START_JOB,
                               .argv = (const char *const *) arguments,
                               .time_limit = START_JOB_SECONDS,
                               .max_output = MAX_START_JOB_OUTPUT };

  skerry_run_async (request->executor, &options, skerry_resolved_env_get_secrets (request->resolved_env), NULL,
                    job_started_cb, g_steal_pointer (&task));
}

/* The record comes first, so that no crash leaves a job running that Skerry does not know. */
static void
record_job (GTask *task)
{
  Request *request = g_task_get_task_data (task);

  request->job = skerry_job_new (request->job_id, request->executor, request->history, request->options.argv,
                                 skerry_resolved_env_get_secrets (request->resolved_env));
  skerry_job_list_record_async (request->context.jobs, request->job, job_recorded_cb, g_object_ref (task));
}

static void
run_command (GTask *task)
{
  Request *request = g_task_get_task_data (task);
  SkerryRunOptions options = request->options;

  options.argv = (const char *const *) request->argv;
  skerry_run_async (request->executor, &options, skerry_resolved_env_get_secrets (request->resolved_env),
                    g_task_get_cancellable (task), ran_cb, g_object_ref (task));
}

static void
host_judged_cb (Request *request, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  skerry_turn_report_note_host (&request->report, visit, verdict,
                                skerry_resolved_env_get_secrets (request->resolved_env));
  if (verdict == SKERRY_VERDICT_WAITING && request->options.on_ask != NULL)
    request->options.on_ask (request->options.data, visit);
}

static void
disk_pause_changed_cb (Request *request)
{
  const char *message = skerry_executor_get_disk_pause (request->executor);

  if (message != NULL && request->options.on_pause != NULL)
    request->options.on_pause (request->options.data, message);
}

static void
start (GTask *task)
{
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error))
    {
      fail (task, error);
      return;
    }

  g_debug ("Running in %s with profile %s", request->project, request->profile->id);
  if (request->options.exec_op == SKERRY_EXEC_OP_RUN)
    g_signal_connect_swapped (request->executor, "host-judged", G_CALLBACK (host_judged_cb), request);
  g_signal_connect_swapped (request->executor, "disk-pause-changed", G_CALLBACK (disk_pause_changed_cb), request);
  if (request->options.on_start != NULL)
    request->options.on_start (request->options.data);
  if (request->job_id != NULL)
    record_job (task);
  else
    run_command (task);
}

static void
turn_begun_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (skerry_command_turn_begin_finish (result, &error))
    {
      start (task);
      return;
    }
  g_clear_object (&request->history);
  fail (task, error);
}

static char *
dup_label (const Request *request)
{
  g_autofree char *typed =
      skerry_command_dup_as_typed (request->options.argv, skerry_resolved_env_get_secrets (request->resolved_env));

  if (request->options.exec_op == SKERRY_EXEC_OP_READ_FILE)
    return g_strdup_printf (_ ("Read %s"), typed);
  if (request->options.exec_op == SKERRY_EXEC_OP_WRITE_FILE)
    return g_strdup_printf (_ ("Write %s"), typed);
  if (g_utf8_strlen (typed, -1) <= MAX_LABEL_CHARACTERS)
    return g_steal_pointer (&typed);
  *g_utf8_offset_to_pointer (typed, MAX_LABEL_CHARACTERS) = '\0';
  return g_strconcat (typed, "…", NULL);
}

static void
executor_opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (!skerry_executor_open_finish (request->executor, result, &error))
    {
      skerry_command_cleanup_sweep_executor (request->context.cleanup, request->executor);
      fail (task, error);
      return;
    }

  skerry_executor_set_replaceable (request->executor, FALSE);
  skerry_executor_hold (request->executor);
  request->holds_executor = TRUE;
  request->history = ref_if_set (skerry_executor_get_history (request->executor));
  if (request->history == NULL)
    {
      start (task);
      return;
    }

  g_autofree char *label = dup_label (request);

  skerry_command_turn_begin_async (request->history, label, request->options.progress, g_task_get_cancellable (task),
                                   turn_begun_cb, g_object_ref (task));
}

/* Blocks. Turns the folder as it was typed into the project. */
static void
resolve_project (Request *request, SkerryProfiles *profiles, GError **error)
{
  g_autofree char *typed = g_steal_pointer (&request->project);
  g_auto (GStrv) known_projects = request->options.find_project ? skerry_profiles_list_projects (profiles) : NULL;

  request->project =
      skerry_project_search (typed, (const char *const *) known_projects, request->runtime, &request->subfolder, error);
}

/* Blocks. */
static gboolean
remember_choices (Request *request, SkerryProfiles *profiles, SkerryDisk *disk, GError **error)
{
  if (skerry_file_choices_is_empty (request->new_choices) && !request->options.reset_choices)
    return TRUE;
  return skerry_file_choices_resolve (request->new_choices, request->project, disk, TRUE, error) &&
         skerry_profiles_save_choices (profiles, request->project, request->new_choices,
                                       !request->options.reset_choices, error);
}

/* Blocks. */
static gboolean
resolve_choices (Request *request, SkerryProfiles *profiles, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (request->runtime);

  if (!remember_choices (request, profiles, disk, error))
    return FALSE;

  g_autoptr (SkerryFileChoices) own = skerry_profiles_load_choices (profiles, request->project);

  skerry_file_choices_add (request->choices, request->profile->choices);
  skerry_file_choices_add (request->choices, own);
  return skerry_file_choices_resolve (request->choices, request->project, disk, FALSE, error);
}

static void
resolve_in_thread (GTask *task, gpointer profiles, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;

  if (request->is_typed)
    resolve_project (request, profiles, &error);
  if (error == NULL && request->runtime != NULL && request->kind != SKERRY_RUN_REQUEST_TEST)
    resolve_choices (request, profiles, &error);
  if (error == NULL)
    request->resolved_env = skerry_profiles_resolve (profiles, request->profile->id,
                                                     request->kind == SKERRY_RUN_REQUEST_TEST ? NULL : request->project,
                                                     request->job_id, cancellable, &error);
  skerry_task_return (task, NULL, NULL, error);
}

static gboolean
check_command (const Request *request, GError **error)
{
  const char *program = request->options.argv[0];
  gsize size = 0;

  if (program == NULL || *program == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The command is missing."));
  for (char **argument = request->argv; *argument != NULL; argument++)
    {
      size += strlen (*argument) + 1;
      if (strlen (*argument) > MAX_ARGUMENT_SIZE || size > MAX_COMMAND_SIZE)
        return skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                            _ ("The command is too long: an argument must be under 128 KiB, and all of them 255 KiB."));
    }
  return TRUE;
}

static GStrv
dup_argv (const SkerryRunOptions *options, const char *subfolder)
{
  const char *folder = options->cwd ?: subfolder;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (folder != NULL)
    {
      /* Without the "./", cd would search CDPATH, and take "-" for the previous folder. */
      g_autofree char *path = g_strconcat (g_path_is_absolute (folder) ? "" : "./", folder, NULL);
      g_autofree char *message =
          options->cwd != NULL
              ? g_strdup_printf (_ ("The sandbox has no folder “%s” to start in."), folder)
              : g_strdup_printf (_ ("The sandbox has no folder “%s”. To make it a project of its own, run "
                                    "“skerry run --project .” there."),
                                 folder);

      g_strv_builder_add_many (builder, "sh", "-c", IN_FOLDER, "sh", path, message, NULL);
    }
  g_strv_builder_addv (builder, (const char **) options->argv);
  return g_strv_builder_end (builder);
}

static void
profile_changed_cb (Request *request)
{
  request->profile_has_changed = TRUE;
}

static void
admitted_cb (gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  g_autoptr (SkerryProfile) watched = g_steal_pointer (&request->watched);

  g_signal_handlers_disconnect_by_data (watched, request);
  /* The old settings may allow what the user has just taken away. */
  if (request->profile_has_changed || watched != skerry_profiles_find (request->context.profiles, request->profile->id))
    {
      fail (task, g_error_new (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                               _ ("The profile “%s” was changed while the command waited, so it did not run."),
                               request->profile->id));
      return;
    }

  gboolean replace = request->options.replace || skerry_executor_get_replaceable (request->executor);
  SkerryExecutorNeeds needs = {
    .profile = request->profile,
    .resolved_env = request->resolved_env,
    .shared_folders = request->choices->shared_folders,
    .replace = replace,
    .allow_reset = replace,
    .profiles_unreadable = skerry_profiles_get_problem (request->context.profiles) != NULL,
    .database = request->context.database,
    .progress = request->options.progress,
  };

  skerry_executor_open_async (request->executor, &needs, g_task_get_cancellable (task), executor_opened_cb,
                              g_object_ref (task));
}

static void
resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (error == NULL && skerry_profiles_find (request->context.profiles, request->profile->id) == NULL)
    skerry_fail (&error, SKERRY_ERROR_NOT_FOUND, _ ("The profile “%s” has been deleted."), request->profile->id);
  if (error == NULL && request->subfolder != NULL)
    {
      g_strfreev (request->argv);
      request->argv = dup_argv (&request->options, request->subfolder);
      check_command (request, &error);
    }
  if (error != NULL)
    {
      fail (task, error);
      return;
    }

  request->executor =
      skerry_executor_pool_obtain (request->context.executors, request->server, request->profile->id, request->project);

  request->watched = g_object_ref (skerry_profiles_find (request->context.profiles, request->profile->id));
  g_signal_connect_swapped (request->watched, "changed", G_CALLBACK (profile_changed_cb), request);
  if (skerry_executor_is_full (request->executor) && request->options.progress != NULL)
    skerry_progress_report (request->options.progress, _ ("Waiting for other commands to end"), -1);
  skerry_executor_admit (request->executor, admitted_cb, g_steal_pointer (&task));
}

static gboolean
choose_project (Request *request, GError **error)
{
  const char *fixed = NULL;

  if (skerry_server_has_containers (request->server))
    {
      request->runtime = ref_if_set (skerry_engine_get_runtime (skerry_server_get_engine (request->server)));
      if (request->runtime == NULL)
        return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
    }

  if (request->kind == SKERRY_RUN_REQUEST_TEST && skerry_server_has_containers (request->server))
    fixed = SKERRY_PROJECT_FOR_TEST;
  else if (skerry_server_is_remote (request->server))
    fixed = skerry_server_get_path (request->server);
  else
    {
      request->is_typed = TRUE;
      if (request->project == NULL)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The project folder is missing."));
      return TRUE;
    }

  /* The server's settings were changed since it was found online. */
  if (fixed == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The project folder is missing."));
  g_free (request->project);
  request->project = g_strdup (fixed);
  return TRUE;
}

static void
server_ensured_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Request *request = g_task_get_task_data (task);
  GError *error = NULL;

  if (skerry_server_check_finish (request->server, result, &error))
    choose_project (request, &error);
  if (error != NULL)
    {
      fail (task, error);
      return;
    }

  g_autoptr (GTask) resolving =
      g_task_new (request->context.profiles, g_task_get_cancellable (task), resolved_cb, g_object_ref (task));

  g_task_set_task_data (resolving, request, NULL);
  skerry_task_run_in_thread (resolving, resolve_in_thread);
}

/* Looks up the profile and its server, and checks all that can be checked without waiting. */
static gboolean
admit (Request *request, const char *profile, GError **error)
{
  request->profile = skerry_profiles_dup_snapshot (request->context.profiles, profile, error);
  if (request->profile == NULL)
    return FALSE;

  request->server = ref_if_set (skerry_servers_find (request->context.servers, request->profile->server, error));
  if (request->server == NULL)
    return FALSE;
  if (!request->profile->enabled && request->kind != SKERRY_RUN_REQUEST_TEST)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The profile “%s” is turned off."), request->profile->id);
  if (!check_command (request, error) || !skerry_file_choices_check (request->new_choices, error))
    return FALSE;
  if (!skerry_server_has_containers (request->server) && !skerry_file_choices_is_empty (request->new_choices))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is a plain SSH host, where commands see all files as they are."),
                        skerry_server_get_name (request->server));
  if (request->kind != SKERRY_RUN_REQUEST_JOB)
    return TRUE;

  request->job_id = skerry_job_list_reserve (request->context.jobs, error);
  return request->job_id != NULL;
}

void
skerry_run_request_async (const SkerryRunContext *context, SkerryRunRequestKind kind, const SkerryRunOptions *options,
                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Request *request = g_new (Request, 1);
  GError *error = NULL;

  *request = (Request){
    .context = *context,
    .kind = kind,
    .options = { .find_project = options->find_project,
                 .cwd = g_strdup (options->cwd),
                 .reset_choices = options->reset_choices,
                 .exec_op = options->exec_op,
                 .argv = (const char *const *) g_strdupv ((char **) options->argv),
                 .time_limit = options->time_limit,
                 .replace = options->replace,
                 .progress = ref_if_set (options->progress),
                 .on_start = options->on_start,
                 .on_ask = options->on_ask,
                 .on_pause = options->on_pause,
                 .data = options->data,
                 .input = ref_if_set (options->input),
                 .output = ref_if_set (options->output),
                 .errors = ref_if_set (options->errors),
                 .max_output = options->max_output,
                 .stop = ref_if_set (options->stop) },
    .project = g_strdup (options->project),
    .argv = dup_argv (options, NULL),
    .new_choices = options->choices != NULL ? skerry_file_choices_copy (options->choices) : skerry_file_choices_new (),
    .choices = skerry_file_choices_new (),
  };
  g_task_set_source_tag (task, skerry_run_request_async);
  g_task_set_task_data (task, request, (GDestroyNotify) request_free);
  if (!admit (request, options->profile, &error))
    {
      fail (task, error);
      return;
    }

  if (options->time_limit == SKERRY_PROFILES_TIME_LIMIT)
    request->options.time_limit = (int) MIN (request->profile->time_limit, G_MAXINT);
  skerry_server_ensure_async (request->server, cancellable, server_ensured_cb, g_object_ref (task));
}

SkerryRunResult *
skerry_run_request_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

SkerryJob *
skerry_run_request_finish_job (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
