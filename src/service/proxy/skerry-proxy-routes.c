#include "config.h"

#include "service/proxy/skerry-proxy-routes.h"

#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "service/proxy/skerry-proxy-prompt.h"
#include "service/proxy/skerry-virtual-host.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#define ROUTES_PATH "/__proxy/routes"
#define STARTING_AGENT_SECONDS 60

typedef struct
{
  SkerryHttpRequest *request;
  SkerrySandbox *sandbox;
  GSignalGroup *agent_signals;
  GSource *deadline;
} Wait;

static void
reply_json (SkerryHttpRequest *request, guint status, JsonObject *taken)
{
  g_autoptr (JsonObject) body = taken;
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (status);
  g_autofree char *text = skerry_json_print (body);

  skerry_http_request_reply (request, response, "application/json", text);
}

static void
refuse_in_json (SkerryHttpRequest *request, guint status, const char *message, gpointer user_data)
{
  reply_json (request, status, skerry_json_new ("error", skerry_json_string (message), NULL));
}

/* All sandboxes share the origin of the /ID addresses, so a response from one must not be able to run as a page or set
 * cookies there. */
static void
confine_response (SkerryHttpRequest *request, SkerryHttpHead *response, gpointer user_data)
{
  const char *location = skerry_http_head_get (response, "Location");

  if (location != NULL && location[0] == '/' && location[1] != '/')
    {
      g_autofree char *prefixed = g_strconcat (user_data, location, NULL);

      skerry_http_head_set (response, "Location", prefixed);
    }
  skerry_http_head_remove (response, "Set-Cookie");
  skerry_http_head_set (response, "Content-Security-Policy", "sandbox");
  skerry_http_head_set (response, "X-Content-Type-Options", "nosniff");
}

static GIOStream *
open_in_sandbox (GObject *link, guint16 port, GError **error)
{
  return skerry_link_open (SKERRY_LINK (link), port, error);
}

static void
forward_to_port (SkerryHttpRequest *request, SkerrySandbox *sandbox, guint16 port)
{
  SkerryLink *link = skerry_sandbox_get_link (sandbox);
  const char *name = skerry_sandbox_get_name (sandbox);
  g_autofree char *silence = g_strdup_printf (_ ("Nothing answers on port %u in “%s”."), port, name);

  if (link != NULL)
    skerry_http_request_forward_pooled (request, open_in_sandbox, G_OBJECT (link), port, silence);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("“%s” is not running."), name);
}

static gboolean
is_running (SkerrySandbox *sandbox)
{
  return skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING;
}

static gboolean
has_ready_agent (SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  return agent != NULL && skerry_agent_get_ready (agent);
}

/* While a sandbox runs, ask its agent: the spec may already name another that has not been started yet. */
static const SkerryAgentKind *
get_agent_kind (SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  return agent != NULL && is_running (sandbox) ? skerry_agent_get_kind (agent)
                                               : skerry_sandbox_get_spec (sandbox)->agent;
}

static gboolean
serves_http (SkerrySandbox *sandbox)
{
  return skerry_agent_kind_can (get_agent_kind (sandbox), SKERRY_AGENT_CAN_SERVE_HTTP);
}

static gboolean
is_agent_starting (SkerrySandbox *sandbox)
{
  return is_running (sandbox) && !skerry_sandbox_get_foreign (sandbox) &&
         (!has_ready_agent (sandbox) || skerry_sandbox_is_moving (sandbox));
}

static void
forward_to_agent (SkerryHttpRequest *request, SkerrySandbox *sandbox)
{
  const char *name = skerry_sandbox_get_name (sandbox);

  if (!serves_http (sandbox))
    skerry_http_request_refuse (request, SOUP_STATUS_NOT_FOUND, _ ("“%s” runs %s, which has no web page or HTTP API."),
                                name, get_agent_kind (sandbox)->name);
  else if (!is_running (sandbox))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("“%s” is not running."), name);
  else if (!has_ready_agent (sandbox))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("The agent in “%s” does not answer."), name);
  else
    {
      SkerryAgentServer server = skerry_agent_get_server (skerry_sandbox_get_agent (sandbox));

      skerry_http_head_set (skerry_http_request_get_head (request), "Authorization", server.authorization);
      forward_to_port (request, sandbox, server.port);
    }
}

static void
sync_and_forward (SkerryHttpRequest *request, SkerrySandbox *sandbox)
{
  const SkerryHttpHead *head = skerry_http_request_get_head (request);

  if (serves_http (sandbox) && skerry_agent_kind_is_work_request (get_agent_kind (sandbox), head->method, head->target))
    skerry_proxy_prompt_forward (request, sandbox, forward_to_agent);
  else
    forward_to_agent (request, sandbox);
}

static gboolean
wait_over_cb (gpointer user_data)
{
  Wait *wait = user_data;

  g_signal_handlers_disconnect_by_data (wait->sandbox, wait);
  g_object_unref (wait->agent_signals);
  sync_and_forward (wait->request, wait->sandbox);
  g_source_unref (wait->deadline);
  g_object_unref (wait->sandbox);
  g_object_unref (wait->request);
  g_free (wait);
  return G_SOURCE_REMOVE;
}

static void
review_wait (Wait *wait)
{
  g_signal_group_set_target (wait->agent_signals, skerry_sandbox_get_agent (wait->sandbox));
  if (!is_agent_starting (wait->sandbox))
    g_source_set_ready_time (wait->deadline, 0);
}

/* A request can arrive just after the start, when the agent's server accepts it but never answers, so wait until the
 * agent is ready. */
static void
forward_to_agent_when_ready (SkerryHttpRequest *request, SkerrySandbox *sandbox)
{
  if (!serves_http (sandbox) || !is_agent_starting (sandbox))
    {
      sync_and_forward (request, sandbox);
      return;
    }

  Wait *wait = g_new (Wait, 1);
  g_autoptr (GSource) client_left = g_cancellable_source_new (skerry_http_request_get_cancellable (request));

  *wait = (Wait){ g_object_ref (request), g_object_ref (sandbox), g_signal_group_new (SKERRY_TYPE_AGENT),
                  g_timeout_source_new_seconds (STARTING_AGENT_SECONDS) };
  g_source_set_dummy_callback (client_left);
  g_source_add_child_source (wait->deadline, client_left);
  g_source_set_callback (wait->deadline, wait_over_cb, wait, NULL);
  g_source_attach (wait->deadline, NULL);
  g_signal_group_connect_swapped (wait->agent_signals, "notify::ready", G_CALLBACK (review_wait), wait);
  g_signal_connect_swapped (sandbox, "notify", G_CALLBACK (review_wait), wait);
  review_wait (wait);
}

char *
skerry_proxy_format_sdk_url (guint port, SkerrySandbox *sandbox)
{
  if (!skerry_agent_kind_can (skerry_sandbox_get_spec (sandbox)->agent, SKERRY_AGENT_CAN_SERVE_HTTP))
    return NULL;
  return g_strdup_printf ("http://" SKERRY_PROXY_DOMAIN ":%u/%s", port, skerry_sandbox_get_id (sandbox));
}

char *
skerry_proxy_format_web_url (guint port, SkerrySandbox *sandbox)
{
  if (!skerry_agent_kind_can (skerry_sandbox_get_spec (sandbox)->agent, SKERRY_AGENT_CAN_SERVE_HTTP))
    return NULL;
  return g_strdup_printf ("http://%s." SKERRY_PROXY_DOMAIN ":%u/", skerry_sandbox_get_id (sandbox), port);
}

static void
list_routes (guint proxy_port, SkerrySandboxes *sandboxes, SkerryHttpRequest *request)
{
  JsonObject *routes = json_object_new ();

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (sandboxes), i);
      g_autofree char *url = skerry_proxy_format_sdk_url (proxy_port, sandbox);
      g_autofree char *web_url = skerry_proxy_format_web_url (proxy_port, sandbox);
      const char *status = skerry_status_to_string (skerry_sandbox_get_status (sandbox));

      json_object_set_object_member (routes, skerry_sandbox_get_id (sandbox),
                                     skerry_json_new ("name", skerry_json_string (skerry_sandbox_get_name (sandbox)),
                                                      "status", skerry_json_string (status), "url",
                                                      skerry_json_string (url), "webUrl", skerry_json_string (web_url),
                                                      NULL));
    }
  reply_json (request, SOUP_STATUS_OK, routes);
}

static void
redirect_to_origin (SkerryHttpRequest *request, SkerrySandbox *sandbox, guint preview_port, const char *path)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (SOUP_STATUS_FOUND);
  const char *id = skerry_sandbox_get_id (sandbox);
  g_autofree char *name = preview_port != 0 ? g_strdup_printf ("%u.%s." SKERRY_PROXY_DOMAIN, preview_port, id)
                                            : g_strconcat (id, "." SKERRY_PROXY_DOMAIN, NULL);
  guint16 port = 0;

  g_free (skerry_host_parse (skerry_http_head_get (skerry_http_request_get_head (request), "Host"), &port));

  g_autofree char *authority = skerry_host_format (name, port);
  g_autofree char *location = g_strconcat ("http://", authority, path, NULL);
  skerry_http_head_add (response, "Location", location);
  skerry_http_request_reply (request, response, "text/plain", "");
}

static void
refuse_unknown (SkerryHttpRequest *request)
{
  skerry_http_request_refuse (request, SOUP_STATUS_NOT_FOUND, _ ("There is no sandbox with that name or ID."));
}

static void
route_by_prefix (guint proxy_port, SkerrySandboxes *sandboxes, SkerryHttpRequest *request)
{
  static const SkerryHttpHooks hooks = { .refuse = refuse_in_json, .respond = confine_response, .destroy = g_free };
  SkerryHttpHead *head = skerry_http_request_get_head (request);
  const char *rest = head->target + 1 + strcspn (head->target + 1, "/?");
  char *prefix = g_strndup (head->target, rest - head->target);
  g_autofree char *whole_path = g_strndup (head->target, strcspn (head->target, "?"));
  g_autofree char *path = g_strconcat (rest[0] == '/' ? "" : "/", rest, NULL);
  SkerrySandbox *sandbox = skerry_sandboxes_find (sandboxes, prefix + 1);

  skerry_http_request_set_hooks (request, &hooks, prefix);
  if (g_str_equal (whole_path, ROUTES_PATH) && g_str_equal (head->method, "GET"))
    list_routes (proxy_port, sandboxes, request);
  else if (sandbox == NULL)
    refuse_unknown (request);
  else if (skerry_proxy_is_navigation (head))
    redirect_to_origin (request, sandbox, 0, path);
  else
    {
      skerry_http_head_take_target (head, g_steal_pointer (&path));
      forward_to_agent_when_ready (request, sandbox);
    }
}

static void
forward_to_job (SkerryHttpRequest *request, SkerryJobList *jobs, SkerryJob *job, guint16 port)
{
  SkerryLink *link = skerry_job_list_get_link (jobs, job);
  g_autofree char *silence = g_strdup_printf (_ ("Nothing answers on port %u in the job’s sandbox."), port);

  if (link != NULL)
    skerry_http_request_forward_pooled (request, open_in_sandbox, G_OBJECT (link), port, silence);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("That job is not running in a sandbox."));
}

static void
route_to_sandbox (SkerrySandbox *sandbox, const SkerryVirtualHost *vhost, SkerryHttpRequest *request)
{
  const SkerryHttpHead *head = skerry_http_request_get_head (request);

  /* Pages run only under the ID. A name can be reused by another sandbox, which would inherit the browser's storage
   * and service workers for that origin. */
  if (!g_str_equal (skerry_sandbox_get_id (sandbox), vhost->owner) && skerry_proxy_is_navigation (head))
    redirect_to_origin (request, sandbox, vhost->preview_port, head->target);
  else if (vhost->preview_port == 0)
    forward_to_agent_when_ready (request, sandbox);
  else if (!is_running (sandbox))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("“%s” is not running."),
                                skerry_sandbox_get_name (sandbox));
  else
    forward_to_port (request, sandbox, vhost->preview_port);
}

static void
route_by_host (SkerrySandboxes *sandboxes, SkerryJobList *jobs, const SkerryVirtualHost *vhost,
               SkerryHttpRequest *request)
{
  SkerryJob *job = vhost->preview_port != 0 ? skerry_job_list_find (jobs, vhost->owner) : NULL;
  SkerrySandbox *sandbox = skerry_sandboxes_find (sandboxes, vhost->owner);

  if (job == NULL && sandbox == NULL)
    refuse_unknown (request);
  else if (vhost->preview_port == SKERRY_GATEWAY_AGENT_PORT || vhost->preview_port == SKERRY_GATEWAY_PORT)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, _ ("That port is Skerry’s own, and has no preview."));
  else if (job != NULL)
    forward_to_job (request, jobs, job, vhost->preview_port);
  else
    route_to_sandbox (sandbox, vhost, request);
}

void
skerry_proxy_route (guint proxy_port, SkerrySandboxes *sandboxes, SkerryJobList *jobs, SkerryHttpRequest *request)
{
  g_auto (SkerryVirtualHost) vhost = { 0 };
  g_autoptr (GError) error = NULL;

  if (!skerry_virtual_host_parse (&vhost, skerry_http_request_get_head (request), &error))
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", error->message);
  else if (vhost.owner == NULL)
    route_by_prefix (proxy_port, sandboxes, request);
  else
    route_by_host (sandboxes, jobs, &vhost, request);
}
