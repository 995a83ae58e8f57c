#include "config.h"

#include "service/api/skerry-api-needs.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/skerry-real-path.h"

#define PATIENCE_SECONDS 180

typedef struct
{
  SkerryApiRequest *request;
  SkerryApiNeeds needs;
  SkerryApiHandler handler;
  GPtrArray *watched;
  guint check_id;
  guint timeout_id;
  GCancellable *starting; /* Set once the sandbox has been asked to start. */
  gboolean has_started;
} Wait;

static void check (Wait *wait);

static void
wait_free (Wait *wait)
{
  for (guint i = 0; i < wait->watched->len; i++)
    g_signal_handlers_disconnect_by_data (wait->watched->pdata[i], wait);
  g_signal_handlers_disconnect_by_data (wait->request, wait);
  g_clear_handle_id (&wait->check_id, g_source_remove);
  g_clear_handle_id (&wait->timeout_id, g_source_remove);
  g_cancellable_cancel (wait->starting);
  g_clear_object (&wait->starting);
  g_ptr_array_unref (wait->watched);
  g_object_unref (wait->request);
  g_free (wait);
}

static void
check_later_cb (gpointer user_data)
{
  Wait *wait = user_data;

  wait->check_id = 0;
  check (wait);
}

/* Check later, since the object may be halfway through a change. */
static void
changed_cb (Wait *wait)
{
  if (wait->check_id == 0)
    wait->check_id = skerry_call_soon (check_later_cb, wait);
}

static void
watch (Wait *wait, gpointer object)
{
  if (object == NULL || g_ptr_array_find (wait->watched, object, NULL))
    return;

  g_ptr_array_add (wait->watched, g_object_ref (object));
  g_signal_connect_swapped (object, "notify", G_CALLBACK (changed_cb), wait);
}

static void
give_up_cb (gpointer user_data)
{
  Wait *wait = user_data;
  SkerryApiRequest *request = wait->request;

  wait->timeout_id = 0;
  if (request->sandbox == NULL)
    skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("The container engine does not answer"));
  else
    skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("“%s” did not become ready; its log may say why"),
                               skerry_sandbox_get_name (request->sandbox));
}

/* Each of these gives FALSE when there is more to wait for, or when it has refused the request. */

static gboolean
find_sandbox (SkerryApiRequest *request, SkerrySandboxes *sandboxes)
{
  const char *reference = NULL;

  if (request->sandbox != NULL)
    reference = skerry_sandbox_get_id (request->sandbox);
  else if (!skerry_api_request_require_string (request, "id", &reference))
    return FALSE;

  g_autofree char *trimmed = g_strstrip (g_strdup (reference));

  skerry_api_request_set_sandbox (request, skerry_sandboxes_find (sandboxes, trimmed));
  if (request->sandbox == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no sandbox “%s”"), trimmed);
  return request->sandbox != NULL;
}

static gboolean
is_running (SkerryApiRequest *request)
{
  const char *name = skerry_sandbox_get_name (request->sandbox);
  SkerryStatus status = skerry_sandbox_get_status (request->sandbox);

  if (skerry_sandbox_get_operation (request->sandbox) != SKERRY_OPERATION_NONE || status == SKERRY_STATUS_RESTARTING)
    return FALSE;

  if (status == SKERRY_STATUS_UNKNOWN)
    skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("The engine that has “%s” cannot be reached"), name);
  else if (status == SKERRY_STATUS_PAUSED && skerry_sandbox_get_problem (request->sandbox) != NULL)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, "%s", skerry_sandbox_get_problem (request->sandbox));
  else if (status != SKERRY_STATUS_RUNNING)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("“%s” is not running; start it first"), name);
  return status == SKERRY_STATUS_RUNNING;
}

typedef struct
{
  Wait *wait;
  GCancellable *abandoned; /* Once it is cancelled, the wait is gone. */
} Start;

static void
started_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autofree Start *start = user_data;
  g_autoptr (GCancellable) abandoned = start->abandoned;
  g_autoptr (GError) error = NULL;

  skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error);
  if (g_cancellable_is_cancelled (abandoned))
    return;
  start->wait->has_started = TRUE;
  if (error != NULL)
    skerry_api_request_fail (start->wait->request, error);
  else
    changed_cb (start->wait);
}

static gboolean
is_started (Wait *wait, SkerrySandboxes *sandboxes)
{
  const char *message = NULL;

  if (wait->starting != NULL)
    return wait->has_started;
  if (!skerry_chats_would_start (wait->request->sandbox))
    return TRUE;
  if (!skerry_api_request_require_string (wait->request, "message", &message))
    return FALSE;

  wait->starting = g_cancellable_new ();

  Start start = { wait, g_object_ref (wait->starting) };

  skerry_sandboxes_start_async (sandboxes, wait->request->sandbox, NULL, started_cb, g_memdup2 (&start, sizeof start));
  return FALSE;
}

/* Whether its chats are to be read from the archive. */
static gboolean
is_at_rest (SkerrySandbox *sandbox)
{
  return skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_NONE && !skerry_sandbox_get_foreign (sandbox) &&
         skerry_sandbox_get_status (sandbox) != SKERRY_STATUS_RUNNING &&
         skerry_sandbox_get_status (sandbox) != SKERRY_STATUS_RESTARTING;
}

static gboolean
is_linked (Wait *wait)
{
  SkerrySandbox *sandbox = wait->request->sandbox;
  SkerryLink *link = skerry_sandbox_get_link (sandbox);

  if (skerry_sandbox_get_foreign (sandbox))
    {
      skerry_api_request_refuse (wait->request, SKERRY_API_CONFLICT,
                                 _ ("Another program made “%s”; edit it in the window to give it Skerry’s agent"),
                                 skerry_sandbox_get_name (sandbox));
      return FALSE;
    }

  watch (wait, link);
  return link != NULL && skerry_link_get_connected (link);
}

static void
secrets_found_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (agent), result, &error) && !skerry_is_cancelled (error))
    skerry_api_request_fail (request, error);
}

static gboolean
is_ready (Wait *wait)
{
  SkerryApiRequest *request = wait->request;
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (request->service);

  watch (wait, sandboxes);
  if (!skerry_sandboxes_get_loaded (sandboxes))
    return FALSE;
  if (wait->needs == SKERRY_API_NEEDS_LIST)
    return TRUE;

  if (!find_sandbox (request, sandboxes))
    return FALSE;
  watch (wait, request->sandbox);
  if (skerry_sandbox_get_connecting (request->sandbox))
    return FALSE;
  if (wait->needs == SKERRY_API_NEEDS_SANDBOX ||
      (wait->needs == SKERRY_API_NEEDS_CHATS && is_at_rest (request->sandbox)))
    return TRUE;

  if (wait->needs == SKERRY_API_NEEDS_STARTED_AGENT && !is_started (wait, sandboxes))
    return FALSE;
  if (!is_running (request))
    return FALSE;
  if (wait->needs == SKERRY_API_NEEDS_RUNNING)
    return TRUE;

  if (!is_linked (wait))
    return FALSE;
  if (wait->needs == SKERRY_API_NEEDS_LINK)
    return TRUE;

  SkerryAgent *agent = skerry_sandbox_get_agent (request->sandbox);

  if (agent != NULL && !skerry_agent_get_ready (agent) && !g_ptr_array_find (wait->watched, agent, NULL))
    skerry_agent_find_secrets_async (agent, request->cancellable, secrets_found_cb, g_object_ref (request));
  watch (wait, agent);
  return agent != NULL && skerry_agent_get_ready (agent);
}

static void
check (Wait *wait)
{
  /* A refusal frees @wait. */
  g_autoptr (SkerryApiRequest) request = g_object_ref (wait->request);
  SkerryApiHandler handler = wait->handler;

  if (is_ready (wait))
    {
      wait_free (wait);
      handler (request);
    }
}

static void
project_resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryApiRequest *request = SKERRY_API_REQUEST (source);
  g_autofree SkerryApiHandler *handler = user_data;
  g_autofree char *path = skerry_real_path_finish (result);

  if (skerry_api_request_is_answered (request))
    return;

  /* A folder that does not exist here is taken as written: it may be on a server, or deleted with variables left. */
  if (path == NULL)
    path = g_canonicalize_filename (skerry_real_path_get_given (result), "/");
  json_object_set_string_member (request->body, "project", path);
  (*handler) (request);
}

static void
resolve_project (SkerryApiRequest *request, SkerryApiHandler handler)
{
  const char *project = skerry_json_get_string (request->body, "project");

  if (project != NULL && g_path_is_absolute (project))
    skerry_real_path_async (request, project, project_resolved_cb, g_memdup2 (&handler, sizeof handler));
  else
    handler (request);
}

void
skerry_api_run_when_ready (SkerryApiRequest *request, SkerryApiNeeds needs, SkerryApiHandler handler)
{
  if (needs == SKERRY_API_NEEDS_NOTHING)
    {
      handler (request);
      return;
    }

  if (needs == SKERRY_API_NEEDS_PROJECT)
    {
      resolve_project (request, handler);
      return;
    }

  Wait *wait = g_new0 (Wait, 1);

  wait->request = g_object_ref (request);
  wait->needs = needs;
  wait->handler = handler;
  wait->watched = g_ptr_array_new_with_free_func (g_object_unref);
  wait->timeout_id = g_timeout_add_once (PATIENCE_SECONDS * 1000, give_up_cb, wait);
  g_signal_connect_swapped (request, "answered", G_CALLBACK (wait_free), wait);
  check (wait);
}
