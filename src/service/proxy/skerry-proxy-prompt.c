#include "service/proxy/skerry-proxy-prompt.h"

typedef struct
{
  SkerryHttpRequest *request;
  SkerrySandbox *sandbox;
  SkerryProxyForwardFunc forward;
} Prompt;

static void
brought_out_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;

  skerry_http_request_release (request);
}

static void
held_cb (SkerryHttpRequest *request, GObject *workspace)
{
  skerry_workspace_barrier_async (SKERRY_WORKSPACE_OBJECT (workspace), SKERRY_BARRIER_AFTER, NULL,
                                  skerry_http_request_get_cancellable (request), brought_out_cb,
                                  g_object_ref (request));
}

static void
brought_in_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  Prompt *prompt = user_data;

  skerry_http_request_hold_response (prompt->request, held_cb, workspace);
  prompt->forward (prompt->request, prompt->sandbox);
  g_object_unref (prompt->request);
  g_object_unref (prompt->sandbox);
  g_free (prompt);
}

void
skerry_proxy_prompt_forward (SkerryHttpRequest *request, SkerrySandbox *sandbox, SkerryProxyForwardFunc forward)
{
  Prompt *prompt = g_new (Prompt, 1);

  *prompt = (Prompt){ g_object_ref (request), g_object_ref (sandbox), forward };
  skerry_workspace_barrier_async (skerry_sandbox_get_workspace (sandbox), SKERRY_BARRIER_BEFORE, NULL,
                                  skerry_http_request_get_cancellable (request), brought_in_cb, prompt);
}
