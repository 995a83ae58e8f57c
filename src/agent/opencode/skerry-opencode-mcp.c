#include "config.h"

#include "agent/opencode/skerry-opencode-mcp.h"

#include <glib/gi18n.h>

#include "agent/mcp/skerry-mcp-status.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"

/* Version 1 answers only when its servers have started or timed out, and hanging up on it earlier wedges the route. */
#define CALL_SECONDS 180

JsonObject *
skerry_opencode_mcp_describe (const SkerryMcpServer *server)
{
  /* A sign-in by OAuth would leave a token inside. */
  if (*server->url != '\0')
    return skerry_json_new ("type", skerry_json_string ("remote"), "url", skerry_json_string (server->url), "headers",
                            skerry_json_table (server->headers), "oauth", skerry_json_boolean (FALSE), NULL);

  g_auto (GStrv) launcher = skerry_mcp_server_dup_launcher (server);

  return skerry_json_new ("type", skerry_json_string ("local"), "command",
                          skerry_json_strv ((const char *const *) launcher), NULL);
}

static SkerryMcpState
read_state (const char *word, const char *error)
{
  if (g_str_equal (word, "connected"))
    return SKERRY_MCP_CONNECTED;
  if (g_str_equal (word, "pending"))
    return SKERRY_MCP_STARTING;
  if (g_str_equal (word, "disabled"))
    return SKERRY_MCP_OFF;
  /* Without OAuth, a refusal is reported like any other failure. */
  if (g_str_has_prefix (word, "needs_") || g_regex_match_simple ("(?<![\\w:.])401\\b|Unauthorized", error ?: "", 0, 0))
    return SKERRY_MCP_NEEDS_TOKEN;
  return SKERRY_MCP_FAILED;
}

static void
add_status (GPtrArray *statuses, const char *name, JsonObject *status)
{
  const char *word = skerry_json_get_string (status, "status");
  const char *error = skerry_json_get_string (status, "error");

  if (name != NULL && word != NULL)
    skerry_mcp_statuses_add (statuses, name, read_state (word, error), error);
}

static void
listed_cb (GObject *http, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autofree char *cursor = NULL;
  gsize size = 0;
  GError *error = NULL;
  g_autoptr (JsonNode) reply =
      skerry_opencode_http_call_finish (SKERRY_OPENCODE_HTTP (http), result, &cursor, &size, &error);

  if (reply == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  /* Version 1 gives an object by name, and version 2 a list. */
  JsonObject *object = skerry_json_as_object (reply);
  JsonArray *list = skerry_json_get_array (object, "data");
  g_autoptr (GList) names = object != NULL && list == NULL ? json_object_get_members (object) : NULL;

  if (g_list_length (names) + skerry_json_length (list) > SKERRY_MAX_LIST_LENGTH)
    {
      g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE, _ ("OpenCode’s reply is too large to show"));
      return;
    }

  GPtrArray *statuses = skerry_mcp_statuses_new ();

  for (GList *name = names; name != NULL; name = name->next)
    add_status (statuses, name->data, skerry_json_get_object (object, name->data));
  for (guint i = 0; i < skerry_json_length (list); i++)
    add_status (statuses, skerry_json_get_string (skerry_json_object_at (list, i), "name"),
                skerry_json_get_object (skerry_json_object_at (list, i), "status"));
  g_task_return_pointer (task, statuses, (GDestroyNotify) g_ptr_array_unref);
}

static void
call (SkerryOpencodeHttp *http, const char *method, const char *path, JsonObject *body, GAsyncReadyCallback callback,
      GTask *task)
{
  skerry_opencode_http_call_async (http, method, path, body, CALL_SECONDS, FALSE, g_task_get_cancellable (task),
                                   callback, g_object_ref (task));
}

void
skerry_opencode_list_mcp_servers (const SkerryOpencodeProtocol *protocol, SkerryOpencodeHttp *http, GTask *task)
{
  call (http, "GET", protocol->major_version == 1 ? "/mcp" : "/api/mcp", NULL, listed_cb, task);
}

static void
set_cb (GObject *http, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autofree char *cursor = NULL;
  gsize size = 0;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) reply =
      skerry_opencode_http_call_finish (SKERRY_OPENCODE_HTTP (http), result, &cursor, &size, &error);

  /* A server that it does not know has nothing to stop. */
  if (reply != NULL || g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, g_steal_pointer (&error));
}

void
skerry_opencode_set_mcp_server (const SkerryOpencodeProtocol *protocol, SkerryOpencodeHttp *http, const char *name,
                                const SkerryMcpServer *server, GTask *task)
{
  g_autoptr (JsonObject) body =
      server != NULL ? skerry_json_new ("config", skerry_json_object (skerry_opencode_mcp_describe (server)), NULL)
                     : NULL;

  if (protocol->major_version > 1)
    {
      g_autofree char *path = g_strconcat ("/api/experimental/mcp/", name, NULL);

      call (http, server != NULL ? "PUT" : "DELETE", path, body, set_cb, task);
    }
  else if (server != NULL)
    {
      json_object_set_string_member (body, "name", name);
      call (http, "POST", "/mcp", body, set_cb, task);
    }
  else
    {
      /* Version 1 cannot forget a server, and lists it as disabled until it starts again. */
      g_autofree char *path = g_strconcat ("/mcp/", name, "/disconnect", NULL);

      call (http, "POST", path, NULL, set_cb, task);
    }
}
