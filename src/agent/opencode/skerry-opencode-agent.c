#include "config.h"

#include "agent/opencode/skerry-opencode-agent.h"

#include <glib/gi18n.h>

#include "agent/opencode/skerry-opencode-kind.h"
#include "agent/opencode/skerry-opencode-mcp.h"
#include "agent/opencode/skerry-opencode-sync.h"
#include "base/skerry-error.h"
#include "gateway/skerry-gateway.h"

struct _SkerryOpencodeAgent
{
  SkerryAgent parent_instance;

  const SkerryOpencodeProtocol *protocol;
  SkerryLink *link;
  char *authorization;
  SkerryOpencodeHttp *http;
  SkerryOpencodeSync *sync;
};

G_DEFINE_FINAL_TYPE (SkerryOpencodeAgent, skerry_opencode_agent, SKERRY_TYPE_AGENT)

/* Returns on @task what the replies to a batch have given. */
typedef void (*ReturnFunc) (GTask *task, SkerryOpencodeResults *results);

typedef struct
{
  GTask *task;
  ReturnFunc return_results;
} Run;

static SkerryRequestBatch *
new_batch (SkerryAgent *agent)
{
  return skerry_request_batch_new (SKERRY_OPENCODE_AGENT (agent)->protocol, skerry_agent_get_state (agent));
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Run *run = user_data;
  g_autoptr (GTask) task = run->task;
  GError *error = NULL;
  SkerryOpencodeResults *results = skerry_request_batch_run_finish (result, &error);

  if (results != NULL)
    run->return_results (task, results);
  else
    g_task_return_error (task, error);
}

static void
run_batch (SkerryRequestBatch *batch, GTask *task, ReturnFunc return_results)
{
  SkerryOpencodeAgent *self = g_task_get_source_object (task);
  Run *run = g_new (Run, 1);

  *run = (Run){ g_object_ref (task), return_results };
  skerry_request_batch_run_async (batch, self->http, g_task_get_cancellable (task), ran_cb, run);
}

static void
return_done (GTask *task, SkerryOpencodeResults *results)
{
  g_task_return_boolean (task, TRUE);
}

static void
skerry_opencode_agent_reload (SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_opencode_sync_reload (SKERRY_OPENCODE_AGENT (agent)->sync, session);
}

static void
skerry_opencode_agent_refresh (SkerryAgent *agent, GTask *task)
{
  skerry_opencode_sync_refresh (SKERRY_OPENCODE_AGENT (agent)->sync, task);
}

static void
restarted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (GBytes) output = skerry_link_capture_finish (SKERRY_LINK (source), result, NULL, &error);

  if (output != NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
skerry_opencode_agent_restart (SkerryAgent *agent, GTask *task)
{
  g_auto (GStrv) command = skerry_opencode_dup_restart_command ();

  skerry_link_capture_async (SKERRY_OPENCODE_AGENT (agent)->link, (const char *const *) command, SKERRY_CHAT_MAX_LABEL,
                             0, g_task_get_cancellable (task), restarted_cb, g_object_ref (task));
}

static void
skerry_opencode_agent_load_older (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_load_older (batch, session);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_read_page (SkerryAgent *agent, SkerryChatSession *copy, const char *cursor, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_read_page (batch, copy, cursor);
  run_batch (batch, task, return_done);
}

static void
return_created (GTask *task, SkerryOpencodeResults *results)
{
  if (results->created != NULL)
    g_task_return_pointer (task, g_object_ref (results->created), g_object_unref);
  else
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_FAILED,
                             _ ("OpenCode made no session. Delete some old ones and try again."));
}

static void
skerry_opencode_agent_create_session (SkerryAgent *agent, const char *title, const SkerryChatModel *model, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_create_session (batch, title, model);
  run_batch (batch, task, return_created);
}

static void
skerry_opencode_agent_fork (SkerryAgent *agent, SkerryChatSession *session, SkerryChatMessage *before, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_fork (batch, session, before);
  run_batch (batch, task, return_created);
}

static void
skerry_opencode_agent_rewind (SkerryAgent *agent, SkerryChatSession *session, SkerryChatMessage *prompt, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  SKERRY_OPENCODE_AGENT (agent)->protocol->rewind (batch, session, prompt);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_rename_session (SkerryAgent *agent, SkerryChatSession *session, const char *title, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_rename_session (batch, session, title);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_delete_session (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_delete_session (batch, session);
  run_batch (batch, task, return_done);
}

/* A command whose reply comes only when its turn has ended. It counts as delivered once that turn has begun. */
typedef struct
{
  GTask *task; /* NULL once it has been returned. */
  SkerryChatSession *session;
} Command;

static void
command_session_changed_cb (Command *command)
{
  if (command->task == NULL || skerry_chat_session_get_prompt_phase (command->session) == SKERRY_CHAT_PROMPT_SENDING)
    return;

  g_autoptr (GTask) task = g_steal_pointer (&command->task);

  g_task_return_boolean (task, TRUE);
}

static void
command_ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Command *command = user_data;
  g_autoptr (SkerryChatSession) session = command->session;
  g_autoptr (GTask) task = command->task;
  g_autoptr (GError) error = NULL;

  g_signal_handlers_disconnect_by_data (session, command);
  skerry_request_batch_run_finish (result, &error);
  if (task != NULL && error != NULL)
    g_task_return_error (task, g_steal_pointer (&error));
  else if (task != NULL)
    g_task_return_boolean (task, TRUE);
}

static void
run_blocking_command (SkerryOpencodeAgent *self, SkerryRequestBatch *batch, SkerryChatSession *session, GTask *task)
{
  Command *command = g_new (Command, 1);

  *command = (Command){ g_object_ref (task), g_object_ref (session) };
  g_signal_connect_swapped (session, "changed", G_CALLBACK (command_session_changed_cb), command);
  skerry_request_batch_run_async (batch, self->http, g_task_get_cancellable (task), command_ran_cb, command);
}

static void
skerry_opencode_agent_send (SkerryAgent *agent, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                            const SkerryChatModel *model, const char *mode, GTask *task)
{
  SkerryOpencodeAgent *self = SKERRY_OPENCODE_AGENT (agent);
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  if (prompt->note != NULL)
    self->protocol->steer (batch, session, prompt->note, model, mode);
  (prompt->command != NULL ? self->protocol->command : self->protocol->prompt) (batch, session, prompt, model, mode);
  if (prompt->command != NULL && self->protocol->commands_block)
    run_blocking_command (self, batch, session, task);
  else
    run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_steer (SkerryAgent *agent, SkerryChatSession *session, const char *text,
                             const SkerryChatModel *model, const char *mode, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  SKERRY_OPENCODE_AGENT (agent)->protocol->steer (batch, session, text, model, mode);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_abort (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_abort (batch, session);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_decide (SkerryAgent *agent, SkerryChatRequest *request, SkerryChatDecision decision, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  SKERRY_OPENCODE_AGENT (agent)->protocol->decide (batch, request, decision);
  run_batch (batch, task, return_done);
}

static void
skerry_opencode_agent_answer (SkerryAgent *agent, SkerryChatRequest *request, GPtrArray *answers, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  SKERRY_OPENCODE_AGENT (agent)->protocol->answer (batch, request, answers);
  run_batch (batch, task, return_done);
}

static void
return_exported (GTask *task, SkerryOpencodeResults *results)
{
  JsonArray *messages = json_array_sized_new (results->exported->len);

  for (guint i = results->exported->len; i > 0; i--)
    json_array_add_object_element (messages, json_object_ref (g_ptr_array_index (results->exported, i - 1)));
  g_task_return_pointer (task, messages, (GDestroyNotify) json_array_unref);
}

static void
skerry_opencode_agent_export_session (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_export (batch, session);
  run_batch (batch, task, return_exported);
}

static void
return_files (GTask *task, SkerryOpencodeResults *results)
{
  g_task_return_pointer (task, g_strv_builder_end (results->files), (GDestroyNotify) g_strfreev);
}

static void
skerry_opencode_agent_find_files (SkerryAgent *agent, const char *query, GTask *task)
{
  g_autoptr (SkerryRequestBatch) batch = new_batch (agent);

  skerry_opencode_queue_find_files (batch, query);
  run_batch (batch, task, return_files);
}

static SkerryAgentServer
skerry_opencode_agent_get_server (SkerryAgent *agent)
{
  return (SkerryAgentServer){ SKERRY_GATEWAY_AGENT_PORT, SKERRY_OPENCODE_AGENT (agent)->authorization };
}

static void
skerry_opencode_agent_list_mcp_servers (SkerryAgent *agent, GTask *task)
{
  SkerryOpencodeAgent *self = SKERRY_OPENCODE_AGENT (agent);

  skerry_opencode_list_mcp_servers (self->protocol, self->http, task);
}

static void
skerry_opencode_agent_set_mcp_server (SkerryAgent *agent, const char *name, const SkerryMcpServer *server, GTask *task)
{
  SkerryOpencodeAgent *self = SKERRY_OPENCODE_AGENT (agent);

  skerry_opencode_set_mcp_server (self->protocol, self->http, name, server, task);
}

static void
skerry_opencode_agent_keep_requests (SkerryAgent *agent, SkerryStore *store, const char *sandbox_id)
{
  SkerryOpencodeAgent *self = SKERRY_OPENCODE_AGENT (agent);

  if (self->protocol->may_withhold_permissions)
    skerry_opencode_sync_set_keeper (self->sync,
                                     skerry_request_keeper_new (skerry_agent_get_state (agent), store, sandbox_id));
}

static void
unwedged_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (source), result, &error))
    g_message ("Cannot restart OpenCode: %s", error->message);
}

static void
wedged_cb (SkerryAgent *agent)
{
  /* Only one route is stuck, and a restart would cut off a turn that is running without it. */
  if (skerry_agent_get_ready (agent) && skerry_agent_get_busy (agent))
    return;
  g_message ("OpenCode keeps refusing a request, so it is being restarted");
  skerry_agent_restart_async (agent, NULL, unwedged_cb, NULL);
}

static void
sync_changed_cb (SkerryOpencodeAgent *self)
{
  skerry_agent_set_status (SKERRY_AGENT (self), skerry_opencode_sync_get_ready (self->sync),
                           skerry_opencode_sync_get_problem (self->sync));
}

static void
link_changed_cb (SkerryOpencodeAgent *self)
{
  skerry_agent_set_connected (SKERRY_AGENT (self), skerry_link_get_connected (self->link));
}

static void
skerry_opencode_agent_finalize (GObject *object)
{
  SkerryOpencodeAgent *self = SKERRY_OPENCODE_AGENT (object);

  g_object_unref (self->sync);
  g_object_unref (self->http);
  g_object_unref (self->link);
  g_free (self->authorization);
  G_OBJECT_CLASS (skerry_opencode_agent_parent_class)->finalize (object);
}

static void
skerry_opencode_agent_class_init (SkerryOpencodeAgentClass *klass)
{
  SkerryAgentClass *agent_class = SKERRY_AGENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_opencode_agent_finalize;
  agent_class->reload = skerry_opencode_agent_reload;
  agent_class->refresh = skerry_opencode_agent_refresh;
  agent_class->restart = skerry_opencode_agent_restart;
  agent_class->create_session = skerry_opencode_agent_create_session;
  agent_class->export_session = skerry_opencode_agent_export_session;
  agent_class->send = skerry_opencode_agent_send;
  agent_class->steer = skerry_opencode_agent_steer;
  agent_class->abort = skerry_opencode_agent_abort;
  agent_class->decide = skerry_opencode_agent_decide;
  agent_class->answer = skerry_opencode_agent_answer;
  agent_class->load_older = skerry_opencode_agent_load_older;
  agent_class->read_page = skerry_opencode_agent_read_page;
  agent_class->fork = skerry_opencode_agent_fork;
  agent_class->rewind = skerry_opencode_agent_rewind;
  agent_class->list_mcp_servers = skerry_opencode_agent_list_mcp_servers;
  agent_class->set_mcp_server = skerry_opencode_agent_set_mcp_server;
  agent_class->keep_requests = skerry_opencode_agent_keep_requests;
  agent_class->rename_session = skerry_opencode_agent_rename_session;
  agent_class->delete_session = skerry_opencode_agent_delete_session;
  agent_class->find_files = skerry_opencode_agent_find_files;
  agent_class->get_server = skerry_opencode_agent_get_server;
}

static void
skerry_opencode_agent_init (SkerryOpencodeAgent *self)
{
}

SkerryAgent *
skerry_opencode_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password,
                           SkerrySecretSource *secret_source)
{
  g_return_val_if_fail (SKERRY_IS_LINK (link), NULL);
  g_return_val_if_fail (password != NULL, NULL);
  g_return_val_if_fail (SKERRY_IS_SECRET_SOURCE (secret_source), NULL);

  SkerryOpencodeAgent *self =
      g_object_new (SKERRY_TYPE_OPENCODE_AGENT, "kind", kind, "secret-source", secret_source, NULL);
  SkerryChatState *state = skerry_agent_get_state (SKERRY_AGENT (self));
  g_autofree char *credentials = g_strconcat ("opencode:", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) credentials, strlen (credentials));

  self->protocol = kind->data;
  self->link = g_object_ref (link);
  self->authorization = g_strconcat ("Basic ", encoded, NULL);
  self->http = skerry_opencode_http_new (link, self->authorization, secret_source);
  self->sync = skerry_opencode_sync_new (kind, self->protocol, link, self->http, state, secret_source);
  g_signal_connect_object (self->http, "wedged", G_CALLBACK (wedged_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->sync, "changed", G_CALLBACK (sync_changed_cb), self, G_CONNECT_SWAPPED);
  /* After the sync's own handler, so that a lost link ends "ready" before it ends "busy". */
  g_signal_connect_object (link, "notify::connected", G_CALLBACK (link_changed_cb), self, G_CONNECT_SWAPPED);
  link_changed_cb (self);
  return SKERRY_AGENT (self);
}
