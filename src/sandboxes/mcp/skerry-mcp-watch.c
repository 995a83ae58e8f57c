#include "config.h"

#include "sandboxes/mcp/skerry-mcp-watch.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"
#include "base/formats/skerry-formats.h"

#define WATCH_KEY "skerry-mcp-watch"
#define AGAIN_SECONDS 1
#define MAX_AGAIN 180
#define MAX_LOG (64 * 1024)
#define LOG_SECONDS 10

struct _SkerryMcpWatch
{
  GObject parent_instance;

  SkerrySandbox *sandbox; /* It owns this object, and every call under way has a reference to it. */
  GSignalGroup *agent_signals;
  GPtrArray *reported; /* What the agent last said, or NULL. */
  char *problem;       /* Why it could not be asked. */
  GPtrArray *pending;  /* The names of the servers that it has still to be told of, the one under way first. */

  /* One round at a time tells the agent, asks it, and reads the logs of the servers that failed. */
  gboolean is_busy;
  gboolean is_stale;
  GPtrArray *gathered;
  guint next_log;
  guint again_id;
  guint n_again;
};

G_DEFINE_FINAL_TYPE (SkerryMcpWatch, skerry_mcp_watch, G_TYPE_OBJECT)

static guint changed_signal;

static void begin_round (SkerryMcpWatch *self);
static void read_next_log (SkerryMcpWatch *self);

static SkerryMcpWatch *
get_watch (SkerrySandbox *sandbox)
{
  return g_object_get_data (G_OBJECT (sandbox), WATCH_KEY);
}

static SkerryAgent *
get_ready_agent (SkerryMcpWatch *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);

  return agent != NULL && skerry_agent_get_ready (agent) && skerry_agent_can (agent, SKERRY_AGENT_CAN_USE_MCP) ? agent
                                                                                                               : NULL;
}

static const SkerryMcpServer *
find_server (SkerryMcpWatch *self, const char *name)
{
  return skerry_mcp_list_find (skerry_sandbox_get_spec (self->sandbox)->mcp_servers, name);
}

static gboolean
again_cb (gpointer user_data)
{
  SkerryMcpWatch *self = user_data;

  self->again_id = 0;
  self->n_again++;
  begin_round (self);
  return G_SOURCE_REMOVE;
}

static void
end_round (SkerryMcpWatch *self)
{
  gboolean is_starting = FALSE;

  g_clear_pointer (&self->reported, g_ptr_array_unref);
  self->reported = g_steal_pointer (&self->gathered);
  self->is_busy = FALSE;
  for (guint i = 0; self->reported != NULL && i < self->reported->len; i++)
    is_starting |= ((SkerryMcpStatus *) self->reported->pdata[i])->state == SKERRY_MCP_STARTING;

  if (self->is_stale)
    begin_round (self);
  else if (is_starting && self->n_again < MAX_AGAIN)
    self->again_id = g_timeout_add_seconds (AGAIN_SECONDS, again_cb, self);
  g_signal_emit (self, changed_signal, 0);
}

static void
secrets_found_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  SkerryMcpWatch *self = get_watch (SKERRY_SANDBOX (sandbox));
  g_autofree char *log = user_data;
  g_autoptr (SkerrySecrets) secrets = skerry_sandbox_lookup_secrets_finish (self->sandbox, result, NULL);
  g_autofree char *masked = secrets != NULL ? skerry_secrets_mask_text (secrets, log) : NULL;
  SkerryMcpStatus *status = self->gathered->pdata[self->next_log++];

  /* The agent says only that the connection closed. */
  if (masked != NULL && *g_strstrip (masked) != '\0')
    skerry_take_string (&status->error, skerry_chat_clip (masked, SKERRY_CHAT_MAX_LABEL));
  read_next_log (self);
}

static void
log_read_cb (GObject *link, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) sandbox = user_data;
  int status = 1;
  g_autoptr (GBytes) log = skerry_link_capture_finish (SKERRY_LINK (link), result, &status, NULL);

  skerry_sandbox_lookup_secrets_async (sandbox, NULL, secrets_found_cb,
                                       log != NULL && status == 0 ? skerry_text_decode (log) : g_strdup (""));
}

static void
read_next_log (SkerryMcpWatch *self)
{
  for (; self->gathered != NULL && self->next_log < self->gathered->len; self->next_log++)
    {
      const SkerryMcpStatus *status = self->gathered->pdata[self->next_log];
      const SkerryMcpServer *server = find_server (self, status->name);

      if (server == NULL || *server->command == NULL || status->state != SKERRY_MCP_FAILED)
        continue;

      g_autofree char *path = skerry_mcp_server_dup_log_path (server);

      skerry_link_capture_async (skerry_sandbox_get_link (self->sandbox), (const char *[]){ "cat", path, NULL },
                                 MAX_LOG, LOG_SECONDS, NULL, log_read_cb, g_object_ref (self->sandbox));
      return;
    }
  end_round (self);
}

static void
listed_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) sandbox = user_data;
  SkerryMcpWatch *self = get_watch (sandbox);
  g_autoptr (GError) error = NULL;

  self->gathered = skerry_agent_list_mcp_servers_finish (SKERRY_AGENT (agent), result, &error);
  self->next_log = 0;
  skerry_take_string (&self->problem,
                      error != NULL && get_ready_agent (self) != NULL ? g_strdup (error->message) : NULL);
  read_next_log (self);
}

static void
set_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) sandbox = user_data;
  SkerryMcpWatch *self = get_watch (sandbox);
  g_autoptr (GError) error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    g_message ("Could not change an MCP server of %s: error %d", skerry_sandbox_get_id (sandbox), error->code);
  /* An agent that was merely out of reach is told when it is back. */
  if (error == NULL || get_ready_agent (self) != NULL)
    g_ptr_array_remove_index (self->pending, 0);
  g_clear_pointer (&self->reported, g_ptr_array_unref);
  self->is_busy = FALSE;
  begin_round (self);
  if (!self->is_busy)
    g_signal_emit (self, changed_signal, 0);
}

static void
begin_round (SkerryMcpWatch *self)
{
  SkerryAgent *agent = get_ready_agent (self);

  self->is_stale = self->is_busy;
  if (self->is_busy || agent == NULL)
    return;

  self->is_busy = TRUE;
  g_clear_handle_id (&self->again_id, g_source_remove);
  if (self->pending->len == 0)
    {
      skerry_agent_list_mcp_servers_async (agent, NULL, listed_cb, g_object_ref (self->sandbox));
      return;
    }

  const char *name = self->pending->pdata[0];
  const SkerryMcpServer *server = find_server (self, name);

  skerry_agent_set_mcp_server_async (agent, name, server != NULL && server->enabled ? server : NULL, NULL, set_cb,
                                     g_object_ref (self->sandbox));
}

void
skerry_mcp_watch_refresh (SkerryMcpWatch *self)
{
  self->n_again = 0;
  begin_round (self);
}

void
skerry_mcp_watch_apply (SkerryMcpWatch *self, const char *name)
{
  /* A sandbox that is stopped reads its settings when it starts. */
  if (skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING ||
      skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_PAUSED)
    g_ptr_array_add (self->pending, g_strdup (name));
  skerry_mcp_watch_refresh (self);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
skerry_mcp_watch_is_busy (SkerryMcpWatch *self)
{
  return self->is_busy || self->again_id != 0;
}

static SkerryMcpState
judge (SkerryMcpWatch *self, const SkerryMcpServer *server, const char **error)
{
  const SkerryMcpStatus *reported =
      self->reported != NULL ? skerry_mcp_statuses_find (self->reported, server->name) : NULL;
  SkerryMcpState state = reported != NULL ? reported->state : SKERRY_MCP_OFF;
  gboolean is_pending = g_ptr_array_find_with_equal_func (self->pending, server->name, g_str_equal, NULL);

  if (!server->enabled)
    return state == SKERRY_MCP_CONNECTED && !is_pending ? state : SKERRY_MCP_OFF;
  if (skerry_sandbox_get_status (self->sandbox) != SKERRY_STATUS_RUNNING)
    return SKERRY_MCP_STOPPED;
  if (is_pending || (self->reported == NULL && self->problem == NULL))
    return SKERRY_MCP_STARTING;
  if (state == SKERRY_MCP_CONNECTED || state == SKERRY_MCP_STARTING)
    return state;

  g_auto (GStrv) references = skerry_mcp_server_list_references (server, TRUE);

  if (*references != NULL && skerry_sandbox_is_outdated (self->sandbox))
    {
      *error = _ ("It gets its variables when the sandbox restarts.");
      return SKERRY_MCP_NEEDS_RESTART;
    }
  if (*server->token_address != '\0' && skerry_sandbox_get_spec (self->sandbox)->network != SKERRY_NETWORK_GUARDED)
    {
      *error = _ ("Tokens are added only when the network is guarded.");
      return SKERRY_MCP_FAILED;
    }
  *error = state != SKERRY_MCP_OFF ? reported->error : self->problem ?: _ ("The agent has not started it.");
  return state != SKERRY_MCP_OFF ? state : SKERRY_MCP_FAILED;
}

GPtrArray *
skerry_mcp_watch_dup_statuses (SkerryMcpWatch *self)
{
  GPtrArray *servers = skerry_sandbox_get_spec (self->sandbox)->mcp_servers;
  GPtrArray *statuses = skerry_mcp_statuses_new ();

  for (guint i = 0; i < servers->len; i++)
    {
      const SkerryMcpServer *server = servers->pdata[i];
      const char *error = NULL;
      SkerryMcpState state = judge (self, server, &error);

      skerry_mcp_statuses_add (statuses, server->name, state, error);
    }
  for (guint i = 0; self->reported != NULL && i < self->reported->len; i++)
    {
      const SkerryMcpStatus *status = self->reported->pdata[i];

      if (status->state != SKERRY_MCP_OFF && skerry_mcp_statuses_find (statuses, status->name) == NULL &&
          !g_ptr_array_find_with_equal_func (self->pending, status->name, g_str_equal, NULL))
        skerry_mcp_statuses_add (statuses, status->name, status->state, status->error);
    }
  return statuses;
}

static void
agent_changed_cb (SkerryMcpWatch *self)
{
  SkerryAgent *agent = get_ready_agent (self);

  if (agent == NULL)
    {
      g_clear_pointer (&self->reported, g_ptr_array_unref);
      g_clear_pointer (&self->problem, g_free);
      g_clear_handle_id (&self->again_id, g_source_remove);
    }
  else if (self->reported == NULL || !skerry_agent_get_busy (agent))
    skerry_mcp_watch_refresh (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
sandbox_changed_cb (SkerryMcpWatch *self)
{
  g_signal_group_set_target (self->agent_signals, skerry_sandbox_get_agent (self->sandbox));
  g_signal_emit (self, changed_signal, 0);
}

static void
skerry_mcp_watch_finalize (GObject *object)
{
  SkerryMcpWatch *self = SKERRY_MCP_WATCH (object);

  g_clear_handle_id (&self->again_id, g_source_remove);
  g_object_unref (self->agent_signals);
  g_clear_pointer (&self->reported, g_ptr_array_unref);
  g_ptr_array_unref (self->pending);
  g_free (self->problem);
  G_OBJECT_CLASS (skerry_mcp_watch_parent_class)->finalize (object);
}

static void
skerry_mcp_watch_class_init (SkerryMcpWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_mcp_watch_finalize;
  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_MCP_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_mcp_watch_init (SkerryMcpWatch *self)
{
  self->pending = g_ptr_array_new_with_free_func (g_free);
  self->agent_signals = g_signal_group_new (SKERRY_TYPE_AGENT);
  g_signal_group_connect_swapped (self->agent_signals, "notify::ready", G_CALLBACK (agent_changed_cb), self);
  g_signal_group_connect_swapped (self->agent_signals, "notify::busy", G_CALLBACK (agent_changed_cb), self);
}

SkerryMcpWatch *
skerry_mcp_watch_get (SkerrySandbox *sandbox)
{
  SkerryMcpWatch *self = get_watch (sandbox);

  if (self != NULL)
    return self;
  self = g_object_new (SKERRY_TYPE_MCP_WATCH, NULL);
  self->sandbox = sandbox;
  g_object_set_data_full (G_OBJECT (sandbox), WATCH_KEY, self, g_object_unref);
  g_signal_connect_object (sandbox, "notify", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
  sandbox_changed_cb (self);
  return self;
}
