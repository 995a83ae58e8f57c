#include "config.h"

#include "service/api/skerry-api-router.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "service/api/routes/skerry-api-budget.h"
#include "service/api/routes/skerry-api-devcontainer.h"
#include "service/api/routes/skerry-api-inbox.h"
#include "service/api/routes/skerry-api-own-setup.h"
#include "service/api/routes/skerry-api-paused.h"
#include "service/api/routes/skerry-api-ports.h"
#include "service/api/routes/skerry-api-profiles.h"
#include "service/api/routes/skerry-api-queue.h"
#include "service/api/routes/skerry-api-routes.h"
#include "service/api/routes/skerry-api-run.h"
#include "service/api/routes/skerry-api-search.h"
#include "service/api/routes/skerry-api-setup.h"

#define MAX_PATH_LENGTH 8192

/* clang-format off */
#define ENV_ITEM_ROUTES(owner, needs) \
  { "GET", owner "/variables", needs, skerry_api_list_variables }, \
  { "PUT", owner "/variables", needs, skerry_api_put_variable }, \
  { "DELETE", owner "/variables", needs, skerry_api_delete_variable }, \
  { "POST", owner "/variables/import", needs, skerry_api_import_variables }, \
  { "GET", owner "/files", needs, skerry_api_list_files }, \
  { "PUT", owner "/files", needs, skerry_api_put_file }, \
  { "DELETE", owner "/files", needs, skerry_api_delete_file }

#define TOKEN_ROUTES(owner, needs) \
  { "GET", owner "/tokens", needs, skerry_api_list_tokens }, \
  { "PUT", owner "/tokens", needs, skerry_api_put_token }, \
  { "DELETE", owner "/tokens", needs, skerry_api_delete_token }, \
  { "GET", owner "/tokens/offers", needs, skerry_api_list_token_offers }

#define HISTORY_ROUTES(owner, needs) \
  { "GET", owner "/checkpoints", needs, skerry_api_checkpoints }, \
  { "GET", owner "/diff", needs, skerry_api_diff }, \
  { "POST", owner "/undo", needs, skerry_api_undo }, \
  { "GET", owner "/waiting", needs, skerry_api_list_waiting }, \
  { "POST", owner "/waiting/accept", needs, skerry_api_accept }, \
  { "POST", owner "/waiting/reject", needs, skerry_api_reject }
/* clang-format on */

static const SkerryApiRoute routes[] = {
  { "GET", "/sandboxes", SKERRY_API_NEEDS_LIST, skerry_api_list },
  { "POST", "/sandboxes", SKERRY_API_NEEDS_LIST, skerry_api_create },
  { "GET", "/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX, skerry_api_info },
  { "PATCH", "/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX, skerry_api_edit },
  { "DELETE", "/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX, skerry_api_delete },
  { "POST", "/sandboxes/:id/start", SKERRY_API_NEEDS_SANDBOX, skerry_api_start },
  { "POST", "/sandboxes/:id/stop", SKERRY_API_NEEDS_SANDBOX, skerry_api_stop },
  { "POST", "/sandboxes/:id/restart", SKERRY_API_NEEDS_SANDBOX, skerry_api_restart },
  { "POST", "/sandboxes/:id/exec", SKERRY_API_NEEDS_LINK, skerry_api_exec },
  { "GET", "/sandboxes/:id/devcontainer", SKERRY_API_NEEDS_SANDBOX, skerry_api_devcontainer },
  { "GET", "/sandboxes/:id/setup", SKERRY_API_NEEDS_SANDBOX, skerry_api_show_setup },
  { "POST", "/sandboxes/:id/setup", SKERRY_API_NEEDS_LINK, skerry_api_run_setup },
  { "POST", "/sandboxes/:id/setup/stop", SKERRY_API_NEEDS_SANDBOX, skerry_api_stop_setup },
  { "GET", "/sandboxes/:id/check", SKERRY_API_NEEDS_SANDBOX, skerry_api_show_check },
  { "POST", "/sandboxes/:id/check", SKERRY_API_NEEDS_LINK, skerry_api_run_check },
  { "POST", "/sandboxes/:id/check/stop", SKERRY_API_NEEDS_SANDBOX, skerry_api_stop_check },
  { "POST", "/sandboxes/:id/sync", SKERRY_API_NEEDS_LINK, skerry_api_sync },
  { "POST", "/sandboxes/:id/fetch", SKERRY_API_NEEDS_LINK, skerry_api_fetch },
  { "GET", "/sandboxes/:id/disk", SKERRY_API_NEEDS_SANDBOX, skerry_api_disk_use },
  { "GET", "/sandboxes/:id/ports", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_ports },
  { "PUT", "/sandboxes/:id/forwards/:port", SKERRY_API_NEEDS_SANDBOX, skerry_api_add_forward },
  { "DELETE", "/sandboxes/:id/forwards/:port", SKERRY_API_NEEDS_SANDBOX, skerry_api_remove_forward },
  { "GET", "/sandboxes/:id/instructions", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_instructions },
  { "GET", "/sandboxes/:id/mcp-servers", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_mcp_servers },
  { "PUT", "/sandboxes/:id/mcp-servers/:name", SKERRY_API_NEEDS_SANDBOX, skerry_api_put_mcp_server },
  { "PATCH", "/sandboxes/:id/mcp-servers/:name", SKERRY_API_NEEDS_SANDBOX, skerry_api_switch_mcp_server },
  { "DELETE", "/sandboxes/:id/mcp-servers/:name", SKERRY_API_NEEDS_SANDBOX, skerry_api_delete_mcp_server },
  { "GET", "/sandboxes/:id/mcp-offers", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_mcp_offers },
  { "POST", "/sandboxes/:id/mcp-offers/:offer", SKERRY_API_NEEDS_SANDBOX, skerry_api_import_mcp_offer },
  { "GET", "/sandboxes/:id/shell", SKERRY_API_NEEDS_RUNNING, skerry_api_shell },
  { "GET", "/sandboxes/:id/attach", SKERRY_API_NEEDS_AGENT, skerry_api_attach },
  { "GET", "/sandboxes/:id/logs", SKERRY_API_NEEDS_SANDBOX, skerry_api_logs },
  { "POST", "/sandboxes/:id/chat", SKERRY_API_NEEDS_STARTED_AGENT, skerry_api_chat },
  { "GET", "/sandboxes/:id/queue", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_queue },
  { "POST", "/sandboxes/:id/queue", SKERRY_API_NEEDS_STARTED_AGENT, skerry_api_enqueue },
  { "PATCH", "/sandboxes/:id/queue/:queuedId", SKERRY_API_NEEDS_SANDBOX, skerry_api_edit_queued },
  { "DELETE", "/sandboxes/:id/queue/:queuedId", SKERRY_API_NEEDS_SANDBOX, skerry_api_remove_queued },
  { "POST", "/sandboxes/:id/queue/:queuedId/send", SKERRY_API_NEEDS_SANDBOX, skerry_api_send_queued },
  { "GET", "/sandboxes/:id/search", SKERRY_API_NEEDS_SANDBOX, skerry_api_search_chats },
  { "GET", "/search", SKERRY_API_NEEDS_NOTHING, skerry_api_search_chats },
  { "GET", "/sandboxes/:id/sessions", SKERRY_API_NEEDS_CHATS, skerry_api_list_sessions },
  { "POST", "/sandboxes/:id/sessions", SKERRY_API_NEEDS_AGENT, skerry_api_create_session },
  { "GET", "/sandboxes/:id/sessions/:sessionId", SKERRY_API_NEEDS_CHATS, skerry_api_messages },
  { "GET", "/sandboxes/:id/sessions/:sessionId/markdown", SKERRY_API_NEEDS_CHATS, skerry_api_markdown },
  { "DELETE", "/sandboxes/:id/sessions/:sessionId", SKERRY_API_NEEDS_AGENT, skerry_api_delete_session },
  { "POST", "/sandboxes/:id/sessions/:sessionId/abort", SKERRY_API_NEEDS_AGENT, skerry_api_abort },
  { "POST", "/sandboxes/:id/sessions/:sessionId/resume", SKERRY_API_NEEDS_AGENT, skerry_api_resume },
  { "GET", "/sandboxes/:id/sessions/:sessionId/reply", SKERRY_API_NEEDS_AGENT, skerry_api_last_reply },
  { "POST", "/sandboxes/:id/requests/:requestId", SKERRY_API_NEEDS_AGENT, skerry_api_decide },
  HISTORY_ROUTES ("/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX),
  { "GET", "/journals", SKERRY_API_NEEDS_NOTHING, skerry_api_list_journals },
  { "DELETE", "/journals/:id", SKERRY_API_NEEDS_NOTHING, skerry_api_delete_journal },
  HISTORY_ROUTES ("/journals/:id", SKERRY_API_NEEDS_NOTHING),
  { "GET", "/servers", SKERRY_API_NEEDS_NOTHING, skerry_api_list_servers },
  { "POST", "/servers", SKERRY_API_NEEDS_NOTHING, skerry_api_add_server },
  { "GET", "/servers/:id", SKERRY_API_NEEDS_NOTHING, skerry_api_server },
  { "PATCH", "/servers/:id", SKERRY_API_NEEDS_NOTHING, skerry_api_edit_server },
  { "DELETE", "/servers/:id", SKERRY_API_NEEDS_LIST, skerry_api_remove_server },
  { "POST", "/servers/:id/check", SKERRY_API_NEEDS_NOTHING, skerry_api_check_server },
  { "GET", "/inbox", SKERRY_API_NEEDS_LIST, skerry_api_show_inbox },
  { "DELETE", "/inbox", SKERRY_API_NEEDS_LIST, skerry_api_clear_inbox },
  { "DELETE", "/inbox/:entry", SKERRY_API_NEEDS_LIST, skerry_api_dismiss_entry },
  { "GET", "/sandboxes/:id/sessions/:sessionId/turns", SKERRY_API_NEEDS_SANDBOX, skerry_api_list_turns },
  { "GET", "/paused", SKERRY_API_NEEDS_LIST, skerry_api_list_paused },
  { "POST", "/paused/:id/resume", SKERRY_API_NEEDS_LIST, skerry_api_resume_paused },
  { "POST", "/paused/:id/stop", SKERRY_API_NEEDS_LIST, skerry_api_stop_paused },
  { "GET", "/survey", SKERRY_API_NEEDS_LIST, skerry_api_survey },
  { "GET", "/service", SKERRY_API_NEEDS_LIST, skerry_api_service },

  { "GET", "/sandboxes/:id/usage", SKERRY_API_NEEDS_SANDBOX, skerry_api_usage },
  { "POST", "/sandboxes/:id/budget/add", SKERRY_API_NEEDS_SANDBOX, skerry_api_add_to_budget },
  { "POST", "/sandboxes/:id/budget/stop", SKERRY_API_NEEDS_SANDBOX, skerry_api_stop_at_budget },
  { "GET", "/usage", SKERRY_API_NEEDS_NOTHING, skerry_api_usage },
  { "PATCH", "/budget", SKERRY_API_NEEDS_NOTHING, skerry_api_edit_total_budget },
  { "POST", "/budget/add", SKERRY_API_NEEDS_NOTHING, skerry_api_add_to_budget },
  { "POST", "/budget/stop", SKERRY_API_NEEDS_NOTHING, skerry_api_stop_at_budget },
  { "GET", "/prices", SKERRY_API_NEEDS_NOTHING, skerry_api_list_prices },
  { "PUT", "/prices", SKERRY_API_NEEDS_NOTHING, skerry_api_put_price },
  { "DELETE", "/prices", SKERRY_API_NEEDS_NOTHING, skerry_api_delete_price },

  { "GET", "/profiles", SKERRY_API_NEEDS_NOTHING, skerry_api_list_profiles },
  { "POST", "/profiles", SKERRY_API_NEEDS_NOTHING, skerry_api_add_profile },
  { "GET", "/profiles/:profile", SKERRY_API_NEEDS_NOTHING, skerry_api_show_profile },
  { "PATCH", "/profiles/:profile", SKERRY_API_NEEDS_NOTHING, skerry_api_edit_profile },
  { "DELETE", "/profiles/:profile", SKERRY_API_NEEDS_NOTHING, skerry_api_delete_profile },
  { "GET", "/profiles/:profile/instruction", SKERRY_API_NEEDS_NOTHING, skerry_api_profile_instruction },
  { "GET", "/instruction", SKERRY_API_NEEDS_NOTHING, skerry_api_show_instruction },
  { "PUT", "/instruction", SKERRY_API_NEEDS_NOTHING, skerry_api_set_instruction },
  { "DELETE", "/instruction", SKERRY_API_NEEDS_NOTHING, skerry_api_reset_instruction },
  { "GET", "/profiles-export", SKERRY_API_NEEDS_NOTHING, skerry_api_export_profiles },
  { "POST", "/profiles-import", SKERRY_API_NEEDS_NOTHING, skerry_api_import_profiles },
  { "GET", "/tools", SKERRY_API_NEEDS_NOTHING, skerry_api_list_tools },
  { "GET", "/projects", SKERRY_API_NEEDS_NOTHING, skerry_api_list_projects },
  { "GET", "/projects/choices", SKERRY_API_NEEDS_PROJECT, skerry_api_show_choices },
  { "PATCH", "/projects/choices", SKERRY_API_NEEDS_PROJECT, skerry_api_edit_choices },
  ENV_ITEM_ROUTES ("/profiles/:profile", SKERRY_API_NEEDS_NOTHING),
  TOKEN_ROUTES ("/profiles/:profile", SKERRY_API_NEEDS_NOTHING),
  TOKEN_ROUTES ("/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX),
  ENV_ITEM_ROUTES ("/projects", SKERRY_API_NEEDS_PROJECT),
  ENV_ITEM_ROUTES ("/sandboxes/:id", SKERRY_API_NEEDS_SANDBOX),

  { "GET", "/project", SKERRY_API_NEEDS_NOTHING, skerry_api_check_project },
  { "POST", "/run", SKERRY_API_NEEDS_NOTHING, skerry_api_run },
  { "POST", "/read-file", SKERRY_API_NEEDS_NOTHING, skerry_api_read_file },
  { "POST", "/write-file", SKERRY_API_NEEDS_NOTHING, skerry_api_write_file },
  { "POST", "/fetch", SKERRY_API_NEEDS_PROJECT, skerry_api_fetch_for_commands },
  { "GET", "/jobs", SKERRY_API_NEEDS_NOTHING, skerry_api_list_jobs },
  { "POST", "/jobs", SKERRY_API_NEEDS_NOTHING, skerry_api_start_job },
  { "DELETE", "/jobs", SKERRY_API_NEEDS_NOTHING, skerry_api_purge_jobs },
  { "GET", "/jobs/:job", SKERRY_API_NEEDS_NOTHING, skerry_api_show_job },
  { "GET", "/jobs/:job/ports", SKERRY_API_NEEDS_NOTHING, skerry_api_list_job_ports },
  { "POST", "/jobs/:job/cancel", SKERRY_API_NEEDS_NOTHING, skerry_api_cancel_job },
  { "GET", "/profiles/:profile/image", SKERRY_API_NEEDS_NOTHING, skerry_api_show_image },
  { "POST", "/profiles/:profile/image", SKERRY_API_NEEDS_NOTHING, skerry_api_prepare_image },
  { "POST", "/profiles/:profile/hosts", SKERRY_API_NEEDS_NOTHING, skerry_api_answer_host },
  { "POST", "/profiles/:profile/test", SKERRY_API_NEEDS_NOTHING, skerry_api_test_profile },
  { "DELETE", "/profiles/:profile/persistent", SKERRY_API_NEEDS_NOTHING, skerry_api_empty_persistent },
  { "DELETE", "/command-containers", SKERRY_API_NEEDS_NOTHING, skerry_api_remove_command_containers },

  /* As Arcypelabox's clients spell them. */
  { "GET", "/api/ping", SKERRY_API_NEEDS_NOTHING, skerry_api_ping },
  { "GET", "/api/sandboxes", SKERRY_API_NEEDS_LIST, skerry_api_list },
  { "POST", "/api/sandboxes", SKERRY_API_NEEDS_LIST, skerry_api_create },
  { "DELETE", "/api/sandboxes", SKERRY_API_NEEDS_SANDBOX, skerry_api_delete },
  { "POST", "/api/sandboxes/start", SKERRY_API_NEEDS_SANDBOX, skerry_api_start },
  { "POST", "/api/sandboxes/stop", SKERRY_API_NEEDS_SANDBOX, skerry_api_stop },
  { "POST", "/api/sandboxes/exec", SKERRY_API_NEEDS_LINK, skerry_api_exec_for_output },
  { "GET", "/api/sandboxes/logs", SKERRY_API_NEEDS_SANDBOX, skerry_api_logs },
  { "GET", "/api/sandboxes/by-mount", SKERRY_API_NEEDS_LIST, skerry_api_by_mount },
  { "GET", "/api/sandboxes/:id/info", SKERRY_API_NEEDS_SANDBOX, skerry_api_info },
  { "GET", "/api/sandboxes/:id/status", SKERRY_API_NEEDS_SANDBOX, skerry_api_status },
  { NULL },
};

/* Without the empty ones, so that a slash more or less makes no difference. */
static GStrv
split_path (const char *path)
{
  g_auto (GStrv) pieces = g_strsplit (path, "/", -1);
  g_autoptr (GStrvBuilder) segments = g_strv_builder_new ();

  for (char **piece = pieces; *piece != NULL; piece++)
    if (**piece != '\0')
      g_strv_builder_add (segments, *piece);
  return g_strv_builder_end (segments);
}

static gboolean
matches (char **pattern, char **segments)
{
  for (; *pattern != NULL && *segments != NULL; pattern++, segments++)
    if (**pattern != ':' && !g_str_equal (*pattern, *segments))
      return FALSE;
  return *pattern == NULL && *segments == NULL;
}

static gboolean
add_parameters (JsonObject *body, char **pattern, char **segments, const char *query)
{
  GUriParamsIter parameters;
  g_autoptr (GError) error = NULL;
  char *name = NULL;
  char *value = NULL;

  g_uri_params_iter_init (&parameters, query, -1, "&", G_URI_PARAMS_WWW_FORM);
  while (g_uri_params_iter_next (&parameters, &name, &value, &error))
    {
      json_object_set_string_member (body, name, value);
      g_free (name);
      g_free (value);
    }

  for (; *pattern != NULL; pattern++, segments++)
    if (**pattern == ':')
      {
        g_autofree char *segment = g_uri_unescape_string (*segments, NULL);

        if (segment == NULL)
          return FALSE;
        json_object_set_string_member (body, *pattern + 1, segment);
      }
  return error == NULL;
}

static const SkerryApiRoute *
find_route (const SkerryApiRoute *table, const char *method, char **segments)
{
  for (const SkerryApiRoute *route = table; route->method != NULL; route++)
    {
      if (g_ascii_strcasecmp (method, route->method) != 0)
        continue;

      g_auto (GStrv) pattern = split_path (route->pattern);

      if (matches (pattern, segments))
        return route;
    }
  return NULL;
}

static void
dispatch (SkerryApiRequest *request, const SkerryApiRoute *own_routes, const char *method, const char *target)
{
  g_autofree char *path = g_strndup (target, strcspn (target, "?"));
  const char *query = strchr (target, '?');
  g_auto (GStrv) segments = split_path (path);
  const SkerryApiRoute *route = find_route (own_routes, method, segments) ?: find_route (routes, method, segments);

  if (route == NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no route “%s %s”"), method, path);
      return;
    }

  g_auto (GStrv) pattern = split_path (route->pattern);

  /* The pattern, since the path and the query may hold what must not be logged. */
  g_debug ("Request %s %s", route->method, route->pattern);
  if (add_parameters (request->body, pattern, segments, query != NULL ? query + 1 : ""))
    skerry_api_run_when_ready (request, route->needs, route->handler);
  else
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“%s” is not a well-formed path"), target);
}

void
skerry_api_route (SkerryApiRequest *request, const SkerryApiRoute *own_routes)
{
  const char *method = skerry_json_get_string (request->line, "method");
  const char *path = skerry_json_get_string (request->line, "path");
  JsonNode *body = skerry_json_get (request->line, "body");

  if (method == NULL || path == NULL)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("A request needs the strings “method” and “path”"));
  else if (strlen (path) > MAX_PATH_LENGTH)
    skerry_api_request_refuse (request, SKERRY_API_TOO_LARGE, _ ("A path cannot be longer than 8 KiB"));
  else if (body != NULL && !JSON_NODE_HOLDS_OBJECT (body) && !JSON_NODE_HOLDS_NULL (body))
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“body” must be an object"));
  else
    dispatch (request, own_routes, method, path);
}
