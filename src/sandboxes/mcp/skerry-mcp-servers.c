#include "config.h"

#include "sandboxes/mcp/skerry-mcp-servers.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "sandboxes/mcp/skerry-mcp-watch.h"

#define QUEUE_KEY "skerry-mcp-changes"

typedef enum
{
  PUT,
  TURN_ON,
  TURN_OFF,
  REMOVE,
} Kind;

typedef struct
{
  Kind kind;
  SkerrySandboxes *sandboxes;
  char *name;
  SkerryMcpServer *server; /* As it is afterwards, or NULL. */
  GHashTable *secrets;
  SkerryToken *token;
  char *token_value;

  SkerryMcpServer *old; /* May be NULL. */
  SkerryMcpChange stored;
  GError *error; /* Kept while a token is taken back. */
} Change;

static void
change_free (Change *self)
{
  g_object_unref (self->sandboxes);
  g_free (self->name);
  g_clear_pointer (&self->server, skerry_mcp_server_free);
  g_clear_pointer (&self->secrets, g_hash_table_unref);
  g_clear_object (&self->token);
  g_free (self->token_value);
  g_clear_pointer (&self->old, skerry_mcp_server_free);
  g_clear_error (&self->error);
  g_free (self);
}

static const char *
get_token_address (const SkerryMcpServer *server)
{
  return server != NULL ? server->token_address : "";
}

static SkerryToken *
dup_own_token (SkerrySandbox *sandbox, const char *address)
{
  GListModel *tokens = G_LIST_MODEL (skerry_sandbox_get_tokens (sandbox));

  for (guint i = 0; i < g_list_model_get_n_items (tokens); i++)
    {
      g_autoptr (SkerryToken) token = g_list_model_get_item (tokens, i);

      if (g_str_equal (skerry_token_get_address (token), address))
        return g_steal_pointer (&token);
    }
  return NULL;
}

static gboolean
check_token (Change *self, SkerrySandbox *sandbox, GError **error)
{
  const char *address = self->server->token_address;
  g_autoptr (SkerryToken) present = dup_own_token (sandbox, address);

  if (skerry_sandbox_get_spec (sandbox)->network != SKERRY_NETWORK_GUARDED)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("Tokens are added only when the network is guarded."));
  if (present != NULL && !g_str_equal (get_token_address (self->old), address))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The sandbox already has a token for %s. Remove that first, or the server that uses it."),
                        address);
  if (self->token_value != NULL)
    return TRUE;
  if (present == NULL ||
      g_ascii_strcasecmp (skerry_token_get_header (present), skerry_token_get_header (self->token)) != 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The server needs a token for %s."), address);
  g_clear_object (&self->token);
  return TRUE;
}

/* A host that the user has allowed stays theirs. A token allows its host by itself. */
static void
choose_host (Change *self, SkerryGuard *guard)
{
  g_autofree char *pattern = skerry_mcp_server_dup_host (self->server);
  guint16 port = g_str_has_prefix (self->server->url, "https:") ? SKERRY_HTTPS_PORT : SKERRY_HTTP_PORT;
  g_autofree char *host = pattern != NULL ? skerry_host_parse (pattern, &port) : NULL;

  if (host == NULL)
    return;

  SkerryHostRule *rule = skerry_host_rules_match (skerry_guard_get_own_rules (guard), host, port)
                             ?: skerry_host_rules_match (skerry_guard_get_shared_rules (guard), host, port);
  gboolean is_allowed = rule != NULL && skerry_host_rule_get_allow (rule);
  gboolean was_ours = self->old != NULL && g_str_equal (self->old->allowed_host, pattern);

  if (*self->server->token_address == '\0' && (!is_allowed || was_ours))
    skerry_take_string (&self->server->allowed_host, g_steal_pointer (&pattern));
}

/* An edited server still refers to the sensitive variables that it had. */
static void
keep_secrets (Change *self)
{
  g_auto (GStrv) references = skerry_mcp_server_list_references (self->server, FALSE);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (char **name = references; *name != NULL; name++)
    if (g_hash_table_contains (self->secrets, *name) ||
        (self->old != NULL && g_strv_contains ((const char *const *) self->old->secrets, *name)))
      g_strv_builder_add (names, *name);
  g_strfreev (self->server->secrets);
  self->server->secrets = g_strv_builder_end (names);
}

static gboolean
prepare (Change *self, SkerrySandbox *sandbox, GError **error)
{
  const SkerryMcpServer *old = skerry_mcp_list_find (skerry_sandbox_get_spec (sandbox)->mcp_servers, self->name);

  if (skerry_sandbox_get_foreign (sandbox))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("Another program made this container."));
  if (old == NULL && self->kind != PUT)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has no MCP server “%s”."), self->name);
  self->old = old != NULL ? skerry_mcp_server_copy (old) : NULL;
  if (self->kind == TURN_ON || self->kind == TURN_OFF)
    {
      self->server = skerry_mcp_server_copy (old);
      self->server->enabled = self->kind == TURN_ON;
    }
  if (self->kind != PUT)
    return TRUE;

  keep_secrets (self);
  choose_host (self, skerry_sandbox_get_guard (sandbox));
  return self->token == NULL || check_token (self, sandbox, error);
}

static void
change_rules (Change *self, SkerrySandbox *sandbox)
{
  SkerryHostRules *rules = skerry_guard_get_own_rules (skerry_sandbox_get_guard (sandbox));
  GPtrArray *servers = skerry_sandbox_get_spec (sandbox)->mcp_servers;
  const char *old_host = self->old != NULL ? self->old->allowed_host : "";
  g_auto (GStrv) allowed = skerry_host_rules_dup_allowed (rules);
  gboolean is_spare = g_strv_contains ((const char *const *) allowed, old_host);

  for (guint i = 0; i < servers->len; i++)
    is_spare &= !g_str_equal (((SkerryMcpServer *) servers->pdata[i])->allowed_host, old_host);
  if (is_spare)
    skerry_host_rules_remove (rules, old_host);
  if (self->kind == PUT && *self->server->allowed_host != '\0')
    skerry_host_rules_set (rules, self->server->allowed_host, TRUE);
}

static void
end (GTask *task)
{
  Change *self = g_task_get_task_data (task);

  if (self->error != NULL)
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_boolean (task, TRUE);
}

static void
token_removed_cb (GObject *tokens, GAsyncResult *result, gpointer task)
{
  Change *self = g_task_get_task_data (task);

  skerry_tokens_change_finish (SKERRY_TOKENS (tokens), result, self->error == NULL ? &self->error : NULL);
  end (task);
}

static void
stored_cb (GObject *sandboxes, GAsyncResult *result, gpointer task)
{
  Change *self = g_task_get_task_data (task);
  SkerrySandbox *sandbox = g_task_get_source_object (task);
  gboolean is_stored = skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &self->error);
  const char *kept = get_token_address (is_stored ? self->server : self->old);
  const char *other = get_token_address (is_stored ? self->old : self->server);
  g_autoptr (SkerryToken) spare = !g_str_equal (kept, other) ? dup_own_token (sandbox, other) : NULL;

  if (is_stored)
    {
      change_rules (self, sandbox);
      skerry_mcp_watch_apply (skerry_mcp_watch_get (sandbox), self->name);
    }
  if (spare != NULL)
    skerry_tokens_remove_async (skerry_sandbox_get_tokens (sandbox), other, token_removed_cb, task);
  else
    end (task);
}

static void
store (GTask *task)
{
  Change *self = g_task_get_task_data (task);

  self->stored = (SkerryMcpChange){ self->name, self->server, self->secrets };
  skerry_sandboxes_change_mcp_async (self->sandboxes, g_task_get_source_object (task), &self->stored, stored_cb, task);
}

static void
token_set_cb (GObject *tokens, GAsyncResult *result, gpointer task)
{
  Change *self = g_task_get_task_data (task);

  if (skerry_tokens_change_finish (SKERRY_TOKENS (tokens), result, &self->error))
    store (task);
  else
    end (task);
}

/* The queue keeps @task until it has returned. */
static void
start (GTask *task, GCancellable *cancellable)
{
  Change *self = g_task_get_task_data (task);
  SkerrySandbox *sandbox = g_task_get_source_object (task);

  if (!prepare (self, sandbox, &self->error))
    end (task);
  else if (self->token != NULL)
    skerry_tokens_set_async (skerry_sandbox_get_tokens (sandbox), self->token, self->token_value, token_set_cb, task);
  else
    store (task);
}

/* Takes what is in @change. */
static void
push (SkerrySandbox *sandbox, const Change *change, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (sandbox, NULL, callback, user_data);

  if (g_object_get_data (G_OBJECT (sandbox), QUEUE_KEY) == NULL)
    g_object_set_data_full (G_OBJECT (sandbox), QUEUE_KEY, skerry_task_queue_new (), g_object_unref);
  g_task_set_task_data (task, g_memdup2 (change, sizeof *change), (GDestroyNotify) change_free);
  skerry_task_queue_push (g_object_get_data (G_OBJECT (sandbox), QUEUE_KEY), task, start);
}

void
skerry_mcp_servers_put_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const SkerryMcpDraft *draft,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  Change change = {
    .kind = PUT,
    .sandboxes = g_object_ref (sandboxes),
    .name = g_strdup (draft->server->name),
    .server = skerry_mcp_server_copy (draft->server),
    .secrets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .token = draft->token != NULL ? g_object_ref (draft->token) : NULL,
    .token_value = g_strdup (draft->token_value),
  };

  for (char **name = draft->server->secrets; *name != NULL; name++)
    g_hash_table_insert (change.secrets, g_strdup (*name), g_strdup (g_hash_table_lookup (draft->secrets, *name)));
  push (sandbox, &change, callback, user_data);
}

void
skerry_mcp_servers_set_enabled_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const char *name,
                                      gboolean enabled, GAsyncReadyCallback callback, gpointer user_data)
{
  push (sandbox, &(Change){ enabled ? TURN_ON : TURN_OFF, g_object_ref (sandboxes), g_strdup (name) }, callback,
        user_data);
}

void
skerry_mcp_servers_remove_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const char *name,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  push (sandbox, &(Change){ REMOVE, g_object_ref (sandboxes), g_strdup (name) }, callback, user_data);
}

gboolean
skerry_mcp_servers_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gboolean
skerry_mcp_servers_can_read_project (SkerrySandbox *sandbox, GError **error)
{
  /* Without its runtime, the path would be taken for a folder on this computer. */
  return skerry_sandbox_get_server (sandbox) == NULL || skerry_sandbox_get_runtime (sandbox) != NULL ||
         skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The server that has the project cannot be reached."));
}
