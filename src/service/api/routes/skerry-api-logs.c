#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "runtime/logs/skerry-logs.h"

#define DEFAULT_TAIL 100

static JsonNode *
describe_lines (GPtrArray *lines)
{
  JsonArray *list = json_array_sized_new (lines->len);

  for (guint i = 0; i < lines->len; i++)
    {
      const SkerryLogLine *line = lines->pdata[i];
      g_autofree char *time = skerry_log_line_dup_time (line);

      json_array_add_object_element (list, skerry_json_new ("time", skerry_json_string (time), "message",
                                                            skerry_json_string (line->message), NULL));
    }
  return skerry_json_array (list);
}

static void
fetched_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) lines = skerry_logs_fetch_finish (SKERRY_RUNTIME (source), result, &error);

  if (lines == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK, describe_lines (lines));
}

static void
lines_cb (GPtrArray *lines, gpointer request)
{
  if (lines->len > 0)
    skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("log"), "lines",
                                                       describe_lines (lines), NULL));
}

static void
followed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_logs_follow_finish (SKERRY_RUNTIME (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_logs (SkerryApiRequest *request)
{
  SkerrySandbox *sandbox = request->sandbox;
  SkerryRuntime *runtime = skerry_sandbox_get_runtime (sandbox);
  const char *name = skerry_sandbox_get_name (sandbox);
  const char *service = NULL;
  guint tail = DEFAULT_TAIL;

  if (g_strcmp0 (skerry_json_get_string (request->body, "tail"), "all") == 0)
    tail = SKERRY_LOGS_MAX_LINES;
  else if (!skerry_api_request_read_count (request, "tail", SKERRY_LOGS_MAX_LINES, &tail))
    return;
  if (!skerry_api_request_read_string (request, "service", &service))
    return;

  const char *container =
      service != NULL ? skerry_sandbox_get_sidecar_id (sandbox, service) : skerry_sandbox_get_container_id (sandbox);

  if (runtime == NULL)
    skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("The engine that has “%s” cannot be reached"), name);
  else if (container == NULL && service != NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("“%s” has no service “%s”"), name, service);
  else if (container == NULL)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("“%s” has no container; start it to make one"), name);
  else if (!request->streams)
    skerry_logs_fetch_async (runtime, container, tail, skerry_sandbox_new_log_filter (sandbox), request->cancellable,
                             fetched_cb, g_object_ref (request));
  else
    {
      skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
      skerry_logs_follow_async (runtime, container, tail, skerry_sandbox_new_log_filter (sandbox), lines_cb,
                                request->cancellable, followed_cb, g_object_ref (request));
    }
}
