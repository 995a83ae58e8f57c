#include "config.h"

#include "sandboxes/spec/skerry-spec-json.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "gateway/budget/skerry-spending.h"
#include "profiles/skerry-profile-snapshot.h"

static JsonNode *
strv_node (GStrv strings)
{
  return skerry_json_strv ((const char *const *) strings);
}

static void
set_list_if_any (JsonObject *object, const char *member, GStrv list)
{
  if (*list != NULL)
    json_object_set_member (object, member, strv_node (list));
}

static JsonObject *
account_to_json (const SkerryAccount *account)
{
  JsonObject *object =
      skerry_json_new ("id", skerry_json_string (account->id), "baseUrl", skerry_json_string (account->base_url),
                       "models", strv_node (account->models), NULL);

  if (account->context_size > 0)
    json_object_set_int_member (object, "contextSize", (gint64) account->context_size);
  if (account->no_images)
    json_object_set_boolean_member (object, "images", FALSE);
  return object;
}

JsonObject *
skerry_spec_to_json (const SkerrySpec *spec)
{
  JsonObject *object = json_object_new ();
  JsonArray *providers = json_array_new ();

  for (guint i = 0; i < spec->accounts->len; i++)
    json_array_add_object_element (providers, account_to_json (spec->accounts->pdata[i]));

  json_object_set_string_member (object, "name", spec->name);
  json_object_set_string_member (object, "projectMount", spec->project);
  json_object_set_string_member (object, "profile", spec->profile);
  json_object_set_boolean_member (object, "bringOwnSetup", spec->bring_own_setup);
  if (spec->mcp_servers->len > 0)
    json_object_set_array_member (object, "mcpServers", skerry_mcp_list_to_json (spec->mcp_servers));
  skerry_environment_write (spec->environment, object);
  json_object_set_string_member (object, "agent", spec->agent->id);
  json_object_set_array_member (object, "providers", providers);
  json_object_set_member (object, "permissions", skerry_json_table (spec->permissions));
  json_object_set_boolean_member (object, "trustProject", spec->trust_project);
  json_object_set_object_member (object, "gitConfig",
                                 skerry_json_new ("userName", skerry_json_string (spec->git_name), "userEmail",
                                                  skerry_json_string (spec->git_email), "autocrlf",
                                                  skerry_json_string (spec->git_autocrlf), NULL));
  json_object_set_boolean_member (object, "gitWritable", spec->git_writable);
  json_object_set_string_member (object, "repository", spec->repository);
  json_object_set_member (object, "hiddenFiles", skerry_json_table (spec->hidden));
  set_list_if_any (object, "letIn", spec->let_in);
  set_list_if_any (object, "copy", spec->copied);
  set_list_if_any (object, "leaveOut", spec->left_out);
  if (spec->shared_folders->len > 0)
    json_object_set_member (object, "sharedFolders", skerry_shared_folders_to_json (spec->shared_folders));
  json_object_set_string_member (object, "network", skerry_profile_network_name (spec->network));
  json_object_set_member (object, "allowedHosts", strv_node (spec->allowed_hosts));
  if (spec->forwards->len > 0)
    json_object_set_member (object, "forwards", skerry_port_list_to_json (spec->forwards));
  json_object_set_int_member (object, "memory", (gint64) spec->memory);
  json_object_set_double_member (object, "cpus", spec->cpus);
  json_object_set_int_member (object, "processes", spec->processes);
  json_object_set_object_member (object, "budget", skerry_limits_to_json (spec->budget));
  return object;
}

static void
read_permissions (JsonObject *object, GHashTable *permissions, GError **error)
{
  const char *aliases[][2] = { { "write", "edit" }, { "shell", "bash" } };
  JsonObject *given = skerry_json_get_object (object, "permissions");

  skerry_member_read_table (object, "permissions", permissions, error);
  for (gsize i = 0; i < G_N_ELEMENTS (aliases); i++)
    {
      const char *value = skerry_json_get_string (given, aliases[i][0]);
      const char *other = skerry_json_get_string (given, aliases[i][1]);

      /* Given under both names, the stricter holds. */
      if (value != NULL && g_strcmp0 (other, "deny") != 0 && (other == NULL || !g_str_equal (value, "allow")))
        g_hash_table_insert (permissions, g_strdup (aliases[i][1]), g_strdup (value));
      g_hash_table_remove (permissions, aliases[i][0]);
    }
}

static void
read_accounts (JsonObject *object, GPtrArray *accounts, GError **error)
{
  JsonArray *array = skerry_member_get_array (object, "providers", error);

  for (guint i = 0; i < skerry_json_length (array); i++)
    {
      JsonObject *entry = skerry_json_object_at (array, i);
      const char *id = skerry_member_get_string (entry, "id", error);

      if (id == NULL)
        {
          skerry_member_complain (error, "providers", _ ("a list of objects, each with an “id”"));
          return;
        }

      SkerryAccount *account = skerry_account_new (id);
      double context_size = 0;

      if (!skerry_read_amount (entry, "contextSize", SKERRY_UNIT_TOKENS, &context_size, NULL))
        skerry_member_complain (error, "contextSize", _ ("a number of tokens, such as 64000 or “64k”"));
      account->context_size = (guint64) MIN (context_size, G_MAXUINT32);
      account->no_images = !skerry_member_get_boolean (entry, "images", TRUE, error);
      skerry_member_read_string (entry, "baseUrl", &account->base_url, error);
      skerry_member_read_string (entry, "apiKey", &account->key, error);
      skerry_member_append_strings (entry, "models", &account->models, error);
      g_ptr_array_add (accounts, account);
    }
}

static void
read_git (JsonObject *object, SkerrySpec *spec, GError **error)
{
  JsonObject *git = skerry_member_get_object (object, "gitConfig", error);
  JsonNode *autocrlf = skerry_json_get (git, "autocrlf");

  skerry_member_read_string (git, "userName", &spec->git_name, error);
  skerry_member_read_string (git, "userEmail", &spec->git_email, error);
  if (autocrlf != NULL && json_node_get_value_type (autocrlf) == G_TYPE_BOOLEAN)
    {
      g_free (spec->git_autocrlf);
      spec->git_autocrlf = json_to_string (autocrlf, FALSE);
    }
  else
    skerry_member_read_string (git, "autocrlf", &spec->git_autocrlf, error);
  spec->git_writable = skerry_member_get_boolean (object, "gitWritable", git != NULL, error);
}

static void
read_choices (JsonObject *object, SkerrySpec *spec, GError **error)
{
  const char *network =
      skerry_member_get_string (object, "network", error) ?: skerry_profile_network_name (spec->network);
  const SkerryAgentKind *agent =
      skerry_agent_kind_find (skerry_member_get_string (object, "agent", error) ?: spec->agent->id);

  for (SkerryNetworkMode mode = 0; mode <= SKERRY_NETWORK_OFFLINE; mode++)
    if (g_str_equal (network, skerry_profile_network_name (mode)))
      spec->network = mode;
  if (!g_str_equal (network, skerry_profile_network_name (spec->network)))
    skerry_member_complain (error, "network", _ ("guarded, open or offline"));

  if (agent == NULL)
    skerry_member_complain (error, "agent", _ ("opencode-1 or opencode-2"));
  else
    spec->agent = agent;
}

static void
read_limits (JsonObject *object, SkerrySpec *spec, GError **error)
{
  const char *typed_memory = skerry_json_get_string (object, "memory");

  if (typed_memory == NULL)
    spec->memory =
        skerry_memory_from_number (skerry_member_get_number (object, "memory", (double) spec->memory, error));
  else if (!skerry_parse_memory (typed_memory, &spec->memory, NULL))
    skerry_member_complain (error, "memory", _ ("an amount such as “4 GiB”"));

  double processes = skerry_member_get_number (object, "processes", spec->processes, error);

  spec->processes = (guint) CLAMP (processes, 0, G_MAXUINT);
  spec->cpus = skerry_member_get_number (object, "cpus", spec->cpus, error);
}

static void
read_budget (JsonObject *object, SkerrySpec *spec, GError **error)
{
  JsonObject *budget = skerry_member_get_object (object, "budget", error);

  if (*error == NULL)
    skerry_limits_read (&spec->budget, budget, error);
}

SkerrySpec *
skerry_spec_from_json (JsonObject *object, GError **error)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  GError *first = NULL;

  skerry_member_read_string (object, "name", &spec->name, &first);
  skerry_member_read_string (object, "projectMount", &spec->project, &first);
  skerry_member_read_string (object, "profile", &spec->profile, &first);
  spec->bring_own_setup = skerry_member_get_boolean (object, "bringOwnSetup", spec->bring_own_setup, &first);
  g_ptr_array_unref (spec->mcp_servers);
  spec->mcp_servers = skerry_mcp_list_from_json (skerry_member_get_array (object, "mcpServers", &first));
  skerry_environment_read (spec->environment, object, &first);
  read_accounts (object, spec->accounts, &first);
  read_permissions (object, spec->permissions, &first);
  spec->trust_project = skerry_member_get_boolean (object, "trustProject", FALSE, &first);
  read_git (object, spec, &first);
  skerry_member_read_string (object, "repository", &spec->repository, &first);
  skerry_member_read_table (object, "hiddenFiles", spec->hidden, &first);
  skerry_member_append_strings (object, "letIn", &spec->let_in, &first);
  skerry_member_append_strings (object, "copy", &spec->copied, &first);
  skerry_member_append_strings (object, "leaveOut", &spec->left_out, &first);
  skerry_shared_folders_read (object, "sharedFolders", spec->shared_folders, &first);
  skerry_member_append_strings (object, "allowedHosts", &spec->allowed_hosts, &first);
  skerry_port_list_read (object, "forwards", spec->forwards, &first);
  read_choices (object, spec, &first);
  read_limits (object, spec, &first);
  read_budget (object, spec, &first);

  if (first == NULL)
    return g_steal_pointer (&spec);
  g_propagate_error (error, first);
  return NULL;
}

SkerrySpec *
skerry_spec_from_request (JsonObject *object, GError **error)
{
  const char *forbidden[] = { "generatedDockerfile", "customCommands" };

  for (gsize i = 0; i < G_N_ELEMENTS (forbidden); i++)
    if (skerry_json_get (object, forbidden[i]) != NULL)
      {
        skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is refused: only the wizard changes the Dockerfile."),
                     forbidden[i]);
        return NULL;
      }
  return skerry_spec_from_json (object, error);
}
