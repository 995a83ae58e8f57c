#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "service/api/routes/skerry-api-sessions.h"

#define MAX_OUTPUT (4 * 1024 * 1024)

typedef struct
{
  SkerryApiRequest *request;
  gboolean output_alone; /* As Arcypelabox replies. */
  GStrv argv;
  SkerrySecrets *secrets;
  GBytes *output;
  int exit_status;
} Exec;

typedef struct
{
  SkerryApiRequest *request;
  JsonObject *reply;
} Terminal;

static void
exec_free (Exec *exec)
{
  skerry_sandbox_release (exec->request->sandbox);
  g_object_unref (exec->request);
  g_clear_pointer (&exec->output, g_bytes_unref);
  g_strfreev (exec->argv);
  g_clear_pointer (&exec->secrets, skerry_secrets_unref);
  g_free (exec);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Exec, exec_free)

static void
brought_out_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Exec) exec = user_data;
  g_autoptr (SkerryMasker) masker = skerry_masker_new (exec->secrets);
  const char *problem = skerry_workspace_get_problem (SKERRY_WORKSPACE_OBJECT (source));
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (exec->output, &size);

  skerry_masker_filter (masker, &data, &size, TRUE);

  g_autofree char *text = g_utf8_make_valid (size > 0 ? (const char *) data : "", (gssize) size);
  JsonNode *reply = skerry_json_string (text);

  if (!exec->output_alone)
    {
      JsonObject *fields = skerry_json_new ("output", reply, "exitCode", skerry_json_int (exec->exit_status), NULL);

      if (problem != NULL)
        json_object_set_string_member (fields, "problem", problem);
      reply = skerry_json_object (fields);
    }
  skerry_api_request_reply (exec->request, SKERRY_API_OK, reply);
}

/* Where changes cannot flow, the request goes on regardless: a command may be the way to put that right. */
static void
synchronize (SkerryApiRequest *request, SkerryBarrier barrier, GAsyncReadyCallback callback, gpointer user_data)
{
  skerry_workspace_barrier_async (skerry_sandbox_get_workspace (request->sandbox), barrier, NULL, request->cancellable,
                                  callback, user_data);
}

static void
captured_cb (GObject *link, GAsyncResult *result, gpointer user_data)
{
  Exec *exec = user_data;
  g_autoptr (GError) error = NULL;

  exec->output = skerry_link_capture_finish (SKERRY_LINK (link), result, &exec->exit_status, &error);
  if (exec->output != NULL)
    {
      synchronize (exec->request, SKERRY_BARRIER_AFTER, brought_out_cb, exec);
      return;
    }
  skerry_api_request_fail (exec->request, error);
  exec_free (exec);
}

static void
recalled_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  Exec *exec = user_data;
  g_autoptr (GError) error = NULL;

  exec->secrets = skerry_sandbox_lookup_secrets_finish (SKERRY_SANDBOX (sandbox), result, &error);
  if (exec->secrets != NULL)
    {
      skerry_link_capture_async (skerry_sandbox_get_link (SKERRY_SANDBOX (sandbox)), (const char *const *) exec->argv,
                                 MAX_OUTPUT, 0, exec->request->cancellable, captured_cb, exec);
      return;
    }
  skerry_api_request_fail (exec->request, error);
  exec_free (exec);
}

static void
brought_in_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  Exec *exec = user_data;

  skerry_sandbox_lookup_secrets_async (exec->request->sandbox, exec->request->cancellable, recalled_cb, exec);
}

static void
run_command (SkerryApiRequest *request, gboolean output_alone)
{
  const char *argv[] = { "/bin/sh", "-c", NULL, NULL };

  skerry_api_request_end_with_client (request);
  if (!skerry_api_request_require_string (request, "command", &argv[2]))
    return;

  Exec *exec = g_new (Exec, 1);

  *exec = (Exec){ g_object_ref (request), output_alone, skerry_sandbox_wrap_command (request->sandbox, argv) };
  skerry_sandbox_hold (request->sandbox);
  synchronize (request, SKERRY_BARRIER_BEFORE, brought_in_cb, exec);
}

void
skerry_api_exec (SkerryApiRequest *request)
{
  run_command (request, FALSE);
}

void
skerry_api_exec_for_output (SkerryApiRequest *request)
{
  run_command (request, TRUE);
}

static void
ready_for_terminal_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autofree Terminal *terminal = user_data;

  skerry_api_request_reply (terminal->request, SKERRY_API_OK, skerry_json_object (terminal->reply));
  g_object_unref (terminal->request);
}

/* A terminal talks to the engine by itself, so that it outlives this core. */
static void
reply_with_terminal (SkerryApiRequest *request, const char *const *argv)
{
  SkerryRuntime *runtime = skerry_sandbox_get_runtime (request->sandbox);

  if (runtime == NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("The container engine does not answer"));
      return;
    }

  const SkerryRuntimeInfo *engine = skerry_runtime_get_info (runtime);
  g_auto (GStrv) command = skerry_sandbox_wrap_command (request->sandbox, argv);
  JsonObject *reply = skerry_json_new ("engine", skerry_json_string (engine->address), "containerId",
                                       skerry_json_string (skerry_sandbox_get_container_id (request->sandbox)),
                                       "command", skerry_json_strv ((const char *const *) command), NULL);
  Terminal *terminal = g_new (Terminal, 1);

  *terminal = (Terminal){ g_object_ref (request), reply };
  synchronize (request, SKERRY_BARRIER_BEFORE, ready_for_terminal_cb, terminal);
}

void
skerry_api_shell (SkerryApiRequest *request)
{
  static const char *const argv[] = { "/bin/sh", "-c", "command -v bash >/dev/null && exec bash; exec sh", NULL };

  reply_with_terminal (request, argv);
}

static void
attach_to (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  const SkerryAgentKind *kind = skerry_agent_get_kind (agent);

  if (!skerry_agent_kind_can (kind, SKERRY_AGENT_CAN_OPEN_TERMINAL))
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("%s has no terminal interface"), kind->name);
      return;
    }

  g_auto (GStrv) argv =
      skerry_agent_kind_dup_terminal_command (kind, session != NULL ? skerry_chat_session_get_id (session) : NULL);

  reply_with_terminal (request, (const char *const *) argv);
}

void
skerry_api_attach (SkerryApiRequest *request)
{
  const char *session_id = NULL;

  if (!skerry_api_request_read_string (request, "sessionId", &session_id))
    return;

  if (session_id != NULL)
    skerry_api_with_session (request, attach_to);
  else
    attach_to (request, skerry_sandbox_get_agent (request->sandbox), NULL);
}
