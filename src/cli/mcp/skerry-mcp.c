#include "config.h"

#include "cli/mcp/skerry-mcp.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/skerry-thread.h"
#include "cli/mcp/skerry-mcp-roots.h"
#include "cli/mcp/skerry-mcp-tools.h"
#include "service/socket/skerry-line-framer.h"

#define MAX_REQUESTS 64
#define PROGRESS_SECONDS 2
#define RECONNECT_MILLISECONDS 500

/* JSON-RPC's. */
enum
{
  PARSE_ERROR = -32700,
  INVALID_REQUEST = -32600,
  METHOD_NOT_FOUND = -32601,
  INVALID_PARAMS = -32602,
  INTERNAL_ERROR = -32603,
};

/* The protocol versions, newest first. A server that offers only tools behaves the same in all of them. */
static const char *const versions[] = { "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", NULL };

/* Only the main thread touches it. Whatever waits for the core has a thread. */
typedef struct
{
  GStrv profiles; /* NULL for all. */
  SkerryMcpRoots *roots;
  gboolean has_fixed_project;
  gboolean uses_roots;
  SkerryLineFramer framer;
  GPtrArray *requests;
  JsonObject *offer; /* The core's latest answer to GET /tools. */
  char *known_tools; /* The tools as the client last got them, or would get them now. */
  gboolean initialized;
  gboolean input_ended;
  GCancellable *leaving;
} Server;

typedef struct
{
  Server *server;
  JsonObject *message;
  JsonNode *id;
  JsonNode *progress_token;
  GCancellable *cancellable;
  guint progress_timer;
  gint64 progress;
  char *stage; /* Left by the worker for the next progress notification. Exchanged atomically. */
  SkerryMcpScope scope;
  GTaskThreadFunc work; /* NULL once it has begun. */
} Request;

typedef struct
{
  Server *server;
  JsonObject *offer;
} News;

/* Takes @message. */
static void
send_message (JsonObject *message)
{
  g_autoptr (JsonNode) node = skerry_json_object (message);

  json_object_set_string_member (message, "jsonrpc", "2.0");

  g_autoptr (GString) line = skerry_api_encode (node, FALSE);

  fwrite (line->str, 1, line->len, stdout);
  fflush (stdout);
}

static void
reply (JsonNode *id, const char *member, JsonObject *value)
{
  JsonNode *copy = id != NULL ? json_node_copy (id) : json_node_new (JSON_NODE_NULL);

  send_message (skerry_json_new ("id", copy, member, skerry_json_object (value), NULL));
}

static void
refuse (JsonNode *id, int code, const char *message)
{
  reply (id, "error", skerry_json_new ("code", skerry_json_int (code), "message", skerry_json_string (message), NULL));
}

static void
notify (const char *method, JsonObject *parameters)
{
  send_message (
      skerry_json_new ("method", skerry_json_string (method), "params", skerry_json_object (parameters), NULL));
}

/* Whether they differ from those known so far. */
static gboolean
remember_tools (Server *server, JsonObject *list)
{
  g_autofree char *before = server->known_tools;

  server->known_tools = skerry_json_print (list);
  return g_strcmp0 (before, server->known_tools) != 0;
}

static void
update_tools (Server *server)
{
  SkerryMcpScope scope = { skerry_mcp_roots_get_projects (server->roots), server->profiles };
  g_autoptr (JsonObject) list = skerry_mcp_tools_list (&scope, server->offer);

  if (remember_tools (server, list) && server->initialized)
    notify ("notifications/tools/list_changed", NULL);
}

static gboolean
tell_news (gpointer data)
{
  g_autofree News *news = data;

  json_object_unref (news->server->offer);
  news->server->offer = news->offer;
  update_tools (news->server);
  return G_SOURCE_REMOVE;
}

static void
offer_cb (JsonObject *event, gpointer server)
{
  /* A copy, as json-glib's reference counts are not for two threads. */
  g_autofree char *text = skerry_json_print (event);
  News news = { server, skerry_json_parse_object (text, -1, NULL) };

  g_idle_add_full (G_PRIORITY_DEFAULT, tell_news, g_memdup2 (&news, sizeof news), NULL);
}

/* Reconnects when another core takes over, but starts none: the user may have quit Skerry on purpose. */
static gpointer
watch_tools (gpointer data)
{
  Server *server = data;
  GPollFD leaving;

  g_cancellable_make_pollfd (server->leaving, &leaving);
  do
    {
      g_autoptr (SkerryApiClient) client = skerry_api_client_connect (NULL);
      JsonNode *last =
          client ? skerry_api_client_call (client, "GET", "/tools", NULL, offer_cb, server, server->leaving, NULL)
                 : NULL;

      g_clear_pointer (&last, json_node_unref);
      /* A core that this process started is its child, and must be reaped when it ends. */
      waitpid (-1, NULL, WNOHANG);
    }
  while (g_poll (&leaving, 1, RECONNECT_MILLISECONDS) <= 0);
  g_cancellable_release_fd (server->leaving);
  return NULL;
}

static void
stage_cb (JsonObject *event, gpointer data)
{
  Request *request = data;
  const char *host = skerry_json_get_string (event, "host");
  char *stage = host != NULL
                    ? g_strdup_printf (_ ("Waiting for you to allow %s in Skerry"), host)
                    : g_strdup (skerry_json_get_string (event, "stage") ?: skerry_json_get_string (event, "message"));

  g_free (g_atomic_pointer_exchange (&request->stage, stage));
}

/* Clients that would give up on a slow call wait as long as these come. */
static gboolean
report_progress (gpointer data)
{
  Request *request = data;
  g_autofree char *stage = g_atomic_pointer_exchange (&request->stage, NULL);

  if (!g_cancellable_is_cancelled (request->cancellable))
    notify ("notifications/progress",
            skerry_json_new ("progressToken", json_node_copy (request->progress_token), "progress",
                             skerry_json_int (++request->progress), "message", skerry_json_string (stage), NULL));
  return G_SOURCE_CONTINUE;
}

static void
request_free (Request *request)
{
  g_clear_handle_id (&request->progress_timer, g_source_remove);
  json_object_unref (request->message);
  g_object_unref (request->cancellable);
  g_free (request->stage);
  g_clear_pointer (&request->scope.projects, skerry_mcp_projects_unref);
  g_free (request);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;
  g_autoptr (JsonObject) offer = skerry_mcp_tools_fetch (request->cancellable, &error);
  JsonObject *list = offer != NULL ? skerry_mcp_tools_list (&request->scope, offer) : NULL;

  if (error != NULL)
    error->code = INTERNAL_ERROR;
  skerry_task_return (task, list, (GDestroyNotify) json_object_unref, error);
}

static void
call_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  JsonObject *parameters = skerry_json_get_object (request->message, "params");
  SkerryMcpCall call = { &request->scope,
                         skerry_json_get_string (parameters, "name") ?: "",
                         skerry_json_get_object (parameters, "arguments"),
                         stage_cb,
                         request,
                         request->cancellable };
  JsonObject *result = skerry_mcp_tools_call (&call);

  if (result != NULL)
    g_task_return_pointer (task, result, (GDestroyNotify) json_object_unref);
  else
    g_task_return_new_error (task, SKERRY_API_ERROR, INVALID_PARAMS, "Unknown tool: %s", call.name);
}

static void
answered_cb (GObject *source, GAsyncResult *async_result, gpointer user_data)
{
  Request *request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) result = g_task_propagate_pointer (G_TASK (async_result), &error);

  /* A request that was cancelled gets no answer. */
  if (!g_cancellable_is_cancelled (request->cancellable))
    {
      gboolean is_list = skerry_json_get (result, "tools") != NULL;

      if (is_list)
        remember_tools (request->server, result);
      if (result != NULL)
        reply (request->id, "result", g_steal_pointer (&result));
      else
        refuse (request->id, error->code, error->message);

      /* The roots came while the list was being made. */
      if (is_list && request->scope.projects != skerry_mcp_roots_get_projects (request->server->roots))
        update_tools (request->server);
    }
  g_ptr_array_remove (request->server->requests, request);
}

static void
begin_request (Request *request)
{
  Server *server = request->server;
  g_autoptr (GTask) task = g_task_new (NULL, NULL, answered_cb, request);
  GTaskThreadFunc work = request->work;

  request->work = NULL;
  request->scope.projects = skerry_mcp_projects_ref (skerry_mcp_roots_get_projects (server->roots));
  request->scope.profiles = server->profiles;
  g_task_set_task_data (task, request, NULL);
  skerry_task_run_long_in_thread (task, work);
}

static void
roots_settled_cb (gpointer user_data)
{
  Server *server = user_data;

  update_tools (server);
  for (guint i = 0; i < server->requests->len && !skerry_mcp_roots_is_pending (server->roots); i++)
    {
      Request *request = server->requests->pdata[i];

      if (request->work != NULL)
        begin_request (request);
    }
}

static void
start_request (Server *server, JsonObject *message, GTaskThreadFunc work)
{
  JsonObject *meta = skerry_json_get_object (skerry_json_get_object (message, "params"), "_meta");

  if (server->requests->len >= MAX_REQUESTS)
    {
      refuse (skerry_json_get (message, "id"), INTERNAL_ERROR, "Too many calls are under way. Wait for one to end.");
      return;
    }

  Request *request = g_new (Request, 1);

  *request = (Request){ server,
                        json_object_ref (message),
                        skerry_json_get (message, "id"),
                        skerry_json_get (meta, "progressToken"),
                        g_cancellable_new (),
                        .work = work };
  if (request->progress_token != NULL)
    request->progress_timer = g_timeout_add_seconds (PROGRESS_SECONDS, report_progress, request);
  g_ptr_array_add (server->requests, request);

  /* A call must not run in a project that the client has just left. The list does not wait, since a client may answer
   * nothing before it has that. */
  if (work == list_in_thread || !skerry_mcp_roots_is_pending (server->roots))
    begin_request (request);
}

/* A NULL @id cancels all. */
static void
cancel (Server *server, JsonNode *id)
{
  for (guint i = 0; i < server->requests->len; i++)
    {
      Request *request = server->requests->pdata[i];

      if (id == NULL || json_node_equal (id, request->id))
        g_cancellable_cancel (request->cancellable);
    }
}

static JsonObject *
greeting_new (JsonObject *parameters)
{
  const char *wanted = skerry_json_get_string (parameters, "protocolVersion") ?: "";
  JsonObject *tools = skerry_json_new ("listChanged", skerry_json_boolean (TRUE), NULL);
  JsonObject *info = skerry_json_new ("name", skerry_json_string ("skerry"), "title", skerry_json_string ("Skerry"),
                                      "version", skerry_json_string (SKERRY_VERSION), NULL);

  return skerry_json_new ("protocolVersion",
                          skerry_json_string (g_strv_contains (versions, wanted) ? wanted : *versions), "capabilities",
                          skerry_json_object (skerry_json_new ("tools", skerry_json_object (tools), NULL)),
                          "serverInfo", skerry_json_object (info), NULL);
}

static void
initialize (Server *server, JsonNode *id, JsonObject *parameters)
{
  JsonObject *capabilities = skerry_json_get_object (parameters, "capabilities");

  server->uses_roots = !server->has_fixed_project && skerry_json_get_object (capabilities, "roots") != NULL;
  reply (id, "result", greeting_new (parameters));
}

static void
receive_notification (Server *server, const char *method, JsonObject *parameters)
{
  gboolean is_ready = g_str_equal (method, "notifications/initialized");

  server->initialized |= is_ready;
  if (server->uses_roots && (is_ready || g_str_equal (method, "notifications/roots/list_changed")))
    send_message (skerry_mcp_roots_ask (server->roots));
  if (g_str_equal (method, "notifications/cancelled") && skerry_json_get (parameters, "requestId") != NULL)
    cancel (server, skerry_json_get (parameters, "requestId"));
}

static void
receive (Server *server, JsonObject *message)
{
  const char *method = skerry_json_get_string (message, "method");
  JsonObject *parameters = skerry_json_get_object (message, "params");
  JsonNode *id = skerry_json_get (message, "id");

  if (method == NULL)
    {
      /* JSON-RPC forbids replying to a response, even an unexpected one. */
      if (skerry_json_get (message, "result") == NULL && skerry_json_get (message, "error") == NULL)
        refuse (id, INVALID_REQUEST, "A request needs a method.");
      else
        skerry_mcp_roots_receive (server->roots, message);
    }
  else if (id == NULL)
    receive_notification (server, method, parameters);
  else if (!JSON_NODE_HOLDS_VALUE (id))
    refuse (NULL, INVALID_REQUEST, "An id is a string or a number.");
  else if (g_str_equal (method, "initialize"))
    initialize (server, id, parameters);
  else if (g_str_equal (method, "ping"))
    reply (id, "result", json_object_new ());
  else if (g_str_equal (method, "tools/list"))
    start_request (server, message, list_in_thread);
  else if (g_str_equal (method, "tools/call"))
    start_request (server, message, call_in_thread);
  else
    refuse (id, METHOD_NOT_FOUND, "Method not found");
}

static void
take_input (Server *server, const char *input, gsize length)
{
  while (length > 0)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonObject) message = skerry_line_framer_next (&server->framer, &input, &length, &error);

      if (message != NULL)
        receive (server, message);
      else if (error != NULL)
        refuse (NULL, PARSE_ERROR, error->message);
    }
}

static gboolean
readable_cb (int fd, GIOCondition condition, gpointer user_data)
{
  Server *server = user_data;
  char buffer[64 * 1024];
  gssize length = read (fd, buffer, sizeof buffer);

  if (length < 0 && (errno == EINTR || errno == EAGAIN))
    return G_SOURCE_CONTINUE;
  server->input_ended = length <= 0;
  take_input (server, length > 0 ? buffer : "\n", length > 0 ? length : 1);
  if (server->input_ended)
    skerry_mcp_roots_stop_waiting (server->roots);
  return !server->input_ended;
}

/* A client that only closed its output still gets its answers. If it has gone, its commands are ended. */
static gboolean
output_closed_cb (int fd, GIOCondition condition, gpointer user_data)
{
  Server *server = user_data;

  server->input_ended = TRUE;
  cancel (server, NULL);
  skerry_mcp_roots_stop_waiting (server->roots);
  return G_SOURCE_REMOVE;
}

static void
serve (Server *server)
{
  GThread *watcher = g_thread_new ("skerry-watcher", watch_tools, server);

  g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, readable_cb, server);
  g_unix_fd_add (STDOUT_FILENO, G_IO_HUP | G_IO_ERR, output_closed_cb, server);
  while (!server->input_ended || server->requests->len > 0 || skerry_mcp_roots_is_busy (server->roots))
    g_main_context_iteration (NULL, TRUE);

  g_cancellable_cancel (server->leaving);
  g_thread_join (watcher);
  skerry_threads_wait (1);
}

/* `--profile a,b` is `--profile a --profile b`. A misspelt one would leave the assistant without tools, unexplained. */
static gboolean
read_profiles (SkerryCli *cli, Server *server, GStrv named, JsonArray *offered)
{
  g_autofree char *joined = named != NULL ? g_strjoinv (",", named) : NULL;

  if (joined == NULL)
    return TRUE;

  server->profiles = g_strsplit (joined, ",", -1);
  if (server->profiles[0] == NULL)
    return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("“--profile” needs a profile’s ID"));
  for (char **id = server->profiles; *id != NULL; id++)
    {
      gboolean exists = FALSE;

      g_strstrip (*id);
      for (guint i = 0; i < skerry_json_length (offered); i++)
        exists |= g_strcmp0 (skerry_json_get_string (skerry_json_object_at (offered, i), "profile"), *id) == 0;
      if (!exists)
        return skerry_cli_fail (cli, SKERRY_EXIT_NOT_FOUND, _ ("There is no profile “%s”."), *id);
    }
  return TRUE;
}

/* Blocks. A working folder that is refused is no error yet, since the client may offer roots. */
static gboolean
read_project (SkerryCli *cli, Server *server, const char *named)
{
  g_autofree char *folder = named != NULL ? skerry_cli_dup_folder (named) : realpath (".", NULL);

  if (named != NULL && (*named == '\0' || !g_utf8_validate (folder, -1, NULL)))
    return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("“--project” needs a folder whose name is UTF-8"));
  if (folder == NULL || !g_utf8_validate (folder, -1, NULL))
    return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("The working folder is gone, or its name is not UTF-8"));

  g_autoptr (SkerryMcpProjects) start = named != NULL ? skerry_mcp_projects_new ((const char *[]){ folder, NULL })
                                                      : skerry_mcp_projects_new_around (folder);

  if (named != NULL && skerry_mcp_projects_get_refusal (start) != NULL)
    return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, "%s", skerry_mcp_projects_get_refusal (start));
  server->has_fixed_project = named != NULL;
  server->roots = skerry_mcp_roots_new (g_steal_pointer (&start), roots_settled_cb, server);
  return TRUE;
}

void
skerry_subcommand_mcp (SkerryCli *cli)
{
  g_auto (GStrv) named = NULL;
  g_autofree char *project = NULL;
  const GOptionEntry options[] = {
    { "profile", 'p', 0, G_OPTION_ARG_STRING_ARRAY, &named, N_ ("Offer only this profile; may be repeated"),
      N_ ("ID") },
    { "project", 'C', 0, G_OPTION_ARG_FILENAME, &project, N_ ("The project, instead of this folder or the roots"),
      N_ ("FOLDER") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  if (!skerry_cli_parse (cli, options, NULL, 0, 0))
    return;

  Server server = { .requests = g_ptr_array_new_with_free_func ((GDestroyNotify) request_free),
                    .offer = skerry_mcp_tools_fetch (NULL, &error),
                    .leaving = g_cancellable_new () };

  if (server.offer == NULL)
    skerry_cli_report (cli, error);
  else if (read_profiles (cli, &server, named, skerry_json_get_array (server.offer, "tools")) &&
           read_project (cli, &server, project))
    {
      update_tools (&server);
      serve (&server);
    }

  skerry_line_framer_clear (&server.framer);
  g_ptr_array_unref (server.requests);
  g_object_unref (server.leaving);
  g_free (server.known_tools);
  g_clear_pointer (&server.offer, json_object_unref);
  g_clear_pointer (&server.roots, skerry_mcp_roots_free);
  g_strfreev (server.profiles);
}
