#include "config.h"

#include "service/api/routes/skerry-api-run.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "workspace/skerry-project-search.h"

#define DEFAULT_OUTPUT (1024 * 1024)
#define MAX_OUTPUT (2 * 1024 * 1024)
/* Just below the most that a timer can count in milliseconds. */
#define MAX_TIMEOUT (30 * 24 * 60 * 60)
#define N_STREAMS 3

/* Lives as long as its request. */
typedef struct
{
  SkerryRunOptions options;
  GStrv argv;
  gboolean unattended; /* The client cannot answer for a host. */
  SkerryFileChoices *choices;
  GSocketConnection *streams[N_STREAMS];
  GSource *stop_source;
} Order;

static void
close_streams (Order *order)
{
  if (order->stop_source != NULL)
    g_source_destroy (order->stop_source);
  g_clear_pointer (&order->stop_source, g_source_unref);
  for (guint i = 0; i < N_STREAMS; i++)
    if (order->streams[i] != NULL)
      g_socket_shutdown (g_socket_connection_get_socket (order->streams[i]), TRUE, TRUE, NULL);
}

static void
order_free (Order *order)
{
  close_streams (order);
  for (guint i = 0; i < N_STREAMS; i++)
    g_clear_object (&order->streams[i]);
  g_clear_object (&order->options.progress);
  g_clear_object (&order->options.input);
  g_clear_object (&order->options.stop);
  g_strfreev (order->argv);
  g_clear_pointer (&order->choices, skerry_file_choices_free);
  g_free (order);
}

static void
progress_changed_cb (SkerryApiRequest *request, GParamSpec *pspec, SkerryProgress *progress)
{
  double fraction = skerry_progress_get_fraction (progress);

  skerry_api_request_emit (request,
                           skerry_json_new ("type", skerry_json_string ("progress"), "stage",
                                            skerry_json_string (skerry_progress_get_stage (progress)), "fraction",
                                            fraction >= 0 ? skerry_json_double (fraction) : NULL, NULL));
}

static void
asking_cb (gpointer data, SkerryHostVisit *visit)
{
  SkerryApiRequest *request = data;
  const Order *order = g_object_get_data (G_OBJECT (request), "order");
  gboolean has_window = skerry_service_get_role (request->service) == SKERRY_SERVICE_WINDOW;
  SkerryGuard *guard =
      skerry_command_runner_get_guard (skerry_service_get_commands (request->service), order->options.profile);

  if (order->unattended && !has_window && guard != NULL)
    skerry_guard_answer (guard, visit, SKERRY_ANSWER_DISMISS);
  else if (request->streams)
    skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("asking"), "host",
                                                       skerry_json_string (skerry_host_visit_get_title (visit)),
                                                       "window", skerry_json_boolean (has_window), NULL));
}

static void
paused_cb (gpointer request, const char *message)
{
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("paused"), "message",
                                                     skerry_json_string (message), NULL));
}

static void
starting_cb (gpointer request)
{
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("started"), NULL));
}

/* What all of these routes take. NULL once the request has been refused. */
static Order *
read_order (SkerryApiRequest *request)
{
  Order *order = g_new0 (Order, 1);
  SkerryRunOptions *options = &order->options;
  guint timeout = G_MAXUINT;
  guint max_output = DEFAULT_OUTPUT;

  g_object_set_data_full (G_OBJECT (request), "order", order, (GDestroyNotify) order_free);
  options->profile = SKERRY_GENERAL_PROFILE;
  if (!skerry_api_request_read_string (request, "profile", &options->profile) ||
      !skerry_api_request_read_string (request, "project", &options->project) ||
      !skerry_api_request_read_boolean (request, "replace", &options->replace) ||
      !skerry_api_request_read_boolean (request, "unattended", &order->unattended) ||
      !skerry_api_request_read_count (request, "timeout", MAX_TIMEOUT, &timeout) ||
      !skerry_api_request_read_count (request, "maxOutput", MAX_OUTPUT, &max_output))
    return NULL;

  options->time_limit = timeout != G_MAXUINT ? (int) timeout : SKERRY_PROFILES_TIME_LIMIT;
  options->max_output = max_output;
  options->on_ask = asking_cb;
  options->on_pause = paused_cb;
  options->data = request;
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_WORK);
  skerry_api_request_end_with_client (request);
  if (!request->streams)
    return order;

  options->progress = skerry_progress_new ();
  options->on_start = starting_cb;
  g_signal_connect_object (options->progress, "notify", G_CALLBACK (progress_changed_cb), request, G_CONNECT_SWAPPED);
  return order;
}

static gboolean
read_choices (SkerryApiRequest *request, Order *order)
{
  g_autoptr (GError) error = NULL;

  order->options.choices = order->choices = skerry_file_choices_new ();
  skerry_file_choices_read_json (order->choices, request->body, &error);
  if (error != NULL)
    skerry_api_request_fail (request, error);
  return error == NULL && skerry_api_request_read_boolean (request, "resetChoices", &order->options.reset_choices);
}

static gboolean
read_command (SkerryApiRequest *request, Order *order)
{
  JsonNode *argv = skerry_json_get (request->body, "argv");
  const char *command = NULL;

  if (!read_choices (request, order) || !skerry_api_request_read_string (request, "cwd", &order->options.cwd) ||
      !skerry_api_request_read_boolean (request, "findProject", &order->options.find_project))
    return FALSE;
  if (order->options.cwd != NULL && order->options.find_project)
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("Give “cwd” or “findProject”, not both"));
      return FALSE;
    }

  if (argv == NULL || json_node_is_null (argv))
    {
      if (!skerry_api_request_require_string (request, "command", &command))
        return FALSE;
      order->argv = g_strdupv ((char *[]){ "sh", "-c", (char *) command, NULL });
    }
  else
    {
      order->argv = skerry_json_dup_strv (request->body, "argv");
      if (!JSON_NODE_HOLDS_ARRAY (argv) ||
          g_strv_length (order->argv) != skerry_json_length (skerry_json_as_array (argv)))
        skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“argv” must be a list of strings"));
      else if (skerry_json_get_string (request->body, "command") != NULL)
        skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("Give “command” or “argv”, not both"));
    }
  order->options.argv = (const char *const *) order->argv;
  return !skerry_api_request_is_answered (request);
}

static gboolean
read_path (SkerryApiRequest *request, Order *order, SkerryExecOp exec_op)
{
  const char *path = NULL;

  if (!skerry_api_request_require_string (request, "path", &path))
    return FALSE;
  order->argv = g_strdupv ((char *[]){ (char *) path, NULL });
  order->options.argv = (const char *const *) order->argv;
  order->options.exec_op = exec_op;
  return TRUE;
}

/* Here a blank text counts. */
static gboolean
read_input (SkerryApiRequest *request, Order *order, const char *field)
{
  const char *text = skerry_json_get_string (request->body, field);

  if (text != NULL)
    order->options.input = g_memory_input_stream_new_from_data (g_strdup (text), (gssize) strlen (text), g_free);
  return skerry_api_request_read_string (request, field, &text);
}

static gboolean
stop_asked_cb (GSocket *socket, GIOCondition condition, gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_REMOVE;
}

static gboolean
attach_streams (SkerryApiRequest *request, Order *order)
{
  g_autoptr (GUnixFDList) passed = skerry_api_connection_steal_descriptors (request->connection);
  guint count = passed != NULL ? g_unix_fd_list_get_length (passed) : 0;
  gboolean usable = count == N_STREAMS || count == N_STREAMS - 1;

  for (guint i = 0; usable && i < count; i++)
    {
      int fd = g_unix_fd_list_get (passed, (int) i, NULL);
      g_autoptr (GSocket) socket = fd >= 0 ? g_socket_new_from_fd (fd, NULL) : NULL;

      usable = socket != NULL && g_socket_get_socket_type (socket) == G_SOCKET_TYPE_STREAM;
      if (usable)
        order->streams[i] = g_socket_connection_factory_create_connection (socket);
    }
  if (!usable || order->options.input != NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID,
                                 _ ("“attach” needs two or three stream sockets passed before it, and no “input”"));
      return FALSE;
    }

  order->options.input = g_object_ref (g_io_stream_get_input_stream (G_IO_STREAM (order->streams[STDIN_FILENO])));
  order->options.output = g_io_stream_get_output_stream (G_IO_STREAM (order->streams[STDOUT_FILENO]));
  if (count == N_STREAMS)
    order->options.errors = g_io_stream_get_output_stream (G_IO_STREAM (order->streams[STDERR_FILENO]));

  order->options.stop = g_cancellable_new ();
  order->stop_source =
      g_socket_create_source (g_socket_connection_get_socket (order->streams[STDOUT_FILENO]), G_IO_IN, NULL);
  g_source_set_callback (order->stop_source, G_SOURCE_FUNC (stop_asked_cb), order->options.stop, NULL);
  g_source_attach (order->stop_source, NULL);
  return TRUE;
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  Order *order = g_object_get_data (G_OBJECT (request), "order");
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryRunResult) outcome =
      skerry_command_runner_run_finish (SKERRY_COMMAND_RUNNER (source), result, &error);

  close_streams (order);
  if (outcome == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  g_autofree char *text = skerry_run_result_dup_text (outcome);
  g_autoptr (JsonObject) body = skerry_json_new ("omitted", skerry_json_int ((gint64) outcome->omitted), NULL);

  skerry_turn_report_write_json (&outcome->report, body);
  if (order->options.exec_op == SKERRY_EXEC_OP_RUN)
    {
      json_object_set_int_member (body, "exitCode", outcome->exit_status);
      json_object_set_boolean_member (body, "timedOut", outcome->timed_out);
      json_object_set_string_member (body, "output", text);
    }
  else if (outcome->timed_out)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“%s” had no end within the time limit"),
                               order->argv[0]);
  else if (outcome->exit_status != 0)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, "%s", g_strstrip (text));
  else if (order->options.exec_op == SKERRY_EXEC_OP_READ_FILE)
    json_object_set_string_member (body, "content", text);
  else
    {
      json_object_remove_member (body, "omitted");
      json_object_set_boolean_member (body, "success", TRUE);
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (g_steal_pointer (&body)));
}

static void
run (SkerryApiRequest *request, const Order *order)
{
  skerry_command_runner_run_async (skerry_service_get_commands (request->service), &order->options,
                                   request->cancellable, ran_cb, g_object_ref (request));
}

void
skerry_api_run (SkerryApiRequest *request)
{
  Order *order = read_order (request);
  gboolean attach = FALSE;

  if (order != NULL && read_command (request, order) && read_input (request, order, "input") &&
      skerry_api_request_read_boolean (request, "attach", &attach) && (!attach || attach_streams (request, order)))
    run (request, order);
}

void
skerry_api_read_file (SkerryApiRequest *request)
{
  Order *order = read_order (request);

  if (order != NULL && read_path (request, order, SKERRY_EXEC_OP_READ_FILE))
    run (request, order);
}

void
skerry_api_write_file (SkerryApiRequest *request)
{
  Order *order = read_order (request);

  if (order == NULL || !read_path (request, order, SKERRY_EXEC_OP_WRITE_FILE) ||
      !read_input (request, order, "content"))
    return;
  if (order->options.input == NULL)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“%s” must be a string"), "content");
  else
    run (request, order);
}

typedef struct
{
  char *folder;
  GStrv known_projects;
} Search;

static void
search_free (Search *search)
{
  g_free (search->folder);
  g_strfreev (search->known_projects);
  g_free (search);
}

static void
check_project_in_thread (GTask *task, gpointer runtime, gpointer data, GCancellable *cancellable)
{
  const Search *search = data;
  GError *error = NULL;
  g_autofree char *subfolder = NULL;
  g_autofree char *project =
      skerry_project_search (search->folder, (const char *const *) search->known_projects, runtime, &subfolder, &error);
  JsonObject *reply = project == NULL ? NULL
                                      : skerry_json_new ("project", skerry_json_string (project), "subfolder",
                                                         skerry_json_string (subfolder), NULL);

  skerry_task_return (task, reply, (GDestroyNotify) json_object_unref, error);
}

static void
project_checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  JsonObject *reply = g_task_propagate_pointer (G_TASK (result), &error);

  if (reply == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

void
skerry_api_check_project (SkerryApiRequest *request)
{
  const char *folder = NULL;
  gboolean find_project = FALSE;

  if (!skerry_api_request_require_string (request, "project", &folder) ||
      !skerry_api_request_read_boolean (request, "findProject", &find_project))
    return;

  /* It also answers while no engine does, without the rule about the engine's socket. */
  SkerryRuntime *runtime = skerry_engine_get_runtime (skerry_service_get_engine (request->service));
  g_autoptr (GTask) task = g_task_new (runtime, NULL, project_checked_cb, g_object_ref (request));
  Search *search = g_new0 (Search, 1);

  search->folder = g_strdup (folder);
  if (find_project)
    search->known_projects = skerry_profiles_list_projects (skerry_service_get_profiles (request->service));
  g_task_set_task_data (task, search, (GDestroyNotify) search_free);
  skerry_task_run_in_thread (task, check_project_in_thread);
}

static void
job_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryJob) job = skerry_command_runner_start_job_finish (SKERRY_COMMAND_RUNNER (source), result, &error);

  if (job == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_CREATED, skerry_json_object (skerry_api_describe_job (job)));
}

void
skerry_api_start_job (SkerryApiRequest *request)
{
  Order *order = read_order (request);

  if (order != NULL && read_command (request, order))
    skerry_command_runner_start_job_async (skerry_service_get_commands (request->service), &order->options,
                                           request->cancellable, job_started_cb, g_object_ref (request));
}
