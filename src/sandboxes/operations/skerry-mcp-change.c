#include "config.h"

#include "sandboxes/operations/skerry-mcp-change.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

/* The record, which has them all, is also a label of the container. */
#define MAX_SERVERS 32

static gboolean
owns (const SkerryMcpServer *server, const char *variable)
{
  return server != NULL && g_strv_contains ((const char *const *) server->secrets, variable);
}

static gboolean
put_secret (SkerryEnvSet *variables, const SkerryMcpServer *old, const char *name, const char *value, GError **error)
{
  gboolean exists = skerry_env_set_find (variables, SKERRY_ENV_ITEM_VARIABLE, name) != NULL;
  g_autoptr (GBytes) bytes = g_bytes_new (value, strlen (value));
  SkerryEnvItemEdit edit = { SKERRY_ENV_ITEM_VARIABLE, name, exists ? name : NULL, bytes, .sensitive = TRUE };

  if (exists && !owns (old, name))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The sandbox already has a variable %s. Remove that, or give the server another name."),
                        name);
  return skerry_env_set_put (variables, &edit, error);
}

/* Blocks. */
static gboolean
change_variables (const SkerryMcpChange *self, const SkerryMcpServer *old, const SkerrySpec *spec,
                  SkerryProfiles *profiles, const char *id, GError **error)
{
  g_autoptr (SkerryEnvSet) variables = skerry_profiles_load_env_set (profiles, id);
  g_autoptr (SkerryProfileSnapshot) profile = skerry_profiles_dup_snapshot (profiles, spec->profile, NULL);
  g_autoptr (GList) names = self->secrets != NULL ? g_hash_table_get_keys (self->secrets) : NULL;
  gboolean has_changed = names != NULL;

  for (guint i = 0; old != NULL && old->secrets[i] != NULL; i++)
    if (!owns (self->server, old->secrets[i]))
      has_changed |= skerry_env_set_remove (variables, SKERRY_ENV_ITEM_VARIABLE, old->secrets[i]);
  for (GList *name = names; name != NULL; name = name->next)
    if (!put_secret (variables, old, name->data, g_hash_table_lookup (self->secrets, name->data), error))
      return FALSE;
  return !has_changed ||
         skerry_profiles_save_env_set (profiles, id, profile != NULL ? profile->id : "", variables, error);
}

static int
compare_servers (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp ((*(SkerryMcpServer *const *) a)->name, (*(SkerryMcpServer *const *) b)->name);
}

/* The rule for a host stays for as long as any server is there, so another one takes it over. */
static void
hand_over_host (GPtrArray *servers, const char *pattern)
{
  for (guint i = 0; i < servers->len && *pattern != '\0'; i++)
    {
      SkerryMcpServer *server = servers->pdata[i];
      g_autofree char *own = *server->token_address == '\0' ? skerry_mcp_server_dup_host (server) : NULL;

      if (g_strcmp0 (own, pattern) == 0)
        skerry_take_string (&server->allowed_host, g_strdup (pattern));
    }
}

gboolean
skerry_mcp_change_apply (const SkerryMcpChange *self, SkerrySpec *spec, SkerryProfiles *profiles, const char *id,
                         GError **error)
{
  GPtrArray *servers = spec->mcp_servers;
  SkerryMcpServer *old = skerry_mcp_list_find (servers, self->name);
  g_autofree char *old_host = g_strdup (old != NULL ? old->allowed_host : "");

  if (old == NULL && servers->len >= MAX_SERVERS)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A sandbox can have at most %d MCP servers."), MAX_SERVERS);
  if (!change_variables (self, old, spec, profiles, id, error))
    return FALSE;

  g_ptr_array_remove (servers, old);
  if (self->server != NULL)
    g_ptr_array_add (servers, skerry_mcp_server_copy (self->server));
  g_ptr_array_sort (servers, compare_servers);
  hand_over_host (servers, old_host);
  return TRUE;
}
