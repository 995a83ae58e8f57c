#include "ui/detail/skerry-fields.h"

#include "base/skerry-times.h"
#include "environment/skerry-catalog.h"
#include "service/proxy/skerry-proxy.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/wizard/skerry-wording.h"

#include <glib/gi18n.h>

static void
add_item (GString *list, const char *separator, const char *item)
{
  g_string_append_printf (list, "%s%s", list->len > 0 ? separator : "", item);
}

static char *
format_time (GDateTime *time)
{
  return time != NULL ? skerry_format_moment (skerry_date_time_to_us (time)) : NULL;
}

static char *
describe_name (SkerrySandbox *sandbox)
{
  return g_strdup (skerry_sandbox_get_name (sandbox));
}

static char *
describe_image (SkerrySandbox *sandbox)
{
  return g_strdup (skerry_sandbox_get_image (sandbox));
}

static char *
describe_status (SkerrySandbox *sandbox)
{
  return g_strdup (skerry_sandbox_get_status_label (sandbox));
}

static char *
describe_id (SkerrySandbox *sandbox)
{
  return g_strdup (skerry_sandbox_get_id (sandbox));
}

static char *
describe_sdk_url (SkerrySandbox *sandbox)
{
  return skerry_proxy_dup_sdk_url (skerry_service_get_proxy (skerry_service_get_default ()), sandbox);
}

static char *
describe_web_url (SkerrySandbox *sandbox)
{
  return skerry_proxy_dup_web_url (skerry_service_get_proxy (skerry_service_get_default ()), sandbox);
}

static char *
describe_created (SkerrySandbox *sandbox)
{
  return format_time (skerry_sandbox_get_created (sandbox));
}

static char *
describe_updated (SkerrySandbox *sandbox)
{
  return format_time (skerry_sandbox_get_updated (sandbox));
}

static char *
describe_profile (SkerrySandbox *sandbox)
{
  const char *id = skerry_sandbox_get_spec (sandbox)->profile;
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), id);

  if (*id == '\0')
    return NULL;
  return profile != NULL ? g_strdup (skerry_profile_get_name (profile)) : g_strdup_printf (_ ("%s (deleted)"), id);
}

static char *
describe_server (SkerrySandbox *sandbox)
{
  const char *server = skerry_sandbox_get_server_name (sandbox);

  return server != NULL ? skerry_describe_remote_project (server) : NULL;
}

static char *
list_env_set (SkerrySandbox *sandbox, SkerryEnvItemKind kind)
{
  g_autoptr (SkerryEnvSet) own = skerry_profiles_load_env_set (skerry_get_profiles (), skerry_sandbox_get_id (sandbox));

  return skerry_word_env_set (own, kind);
}

static char *
describe_variables (SkerrySandbox *sandbox)
{
  return list_env_set (sandbox, SKERRY_ENV_ITEM_VARIABLE);
}

static char *
describe_files (SkerrySandbox *sandbox)
{
  return list_env_set (sandbox, SKERRY_ENV_ITEM_FILE);
}

static char *
describe_git (SkerrySandbox *sandbox)
{
  const SkerrySpec *spec = skerry_sandbox_get_spec (sandbox);
  GString *text = g_string_new (spec->git_name);

  if (*spec->git_email != '\0')
    g_string_append_printf (text, text->len > 0 ? " <%s>" : "%s", spec->git_email);
  add_item (text, "\n",
            spec->git_writable ? _ ("The agent’s commits reach your repository")
                               : _ ("The agent’s commits stay in the sandbox"));
  if (!g_str_equal (spec->git_autocrlf, "false"))
    g_string_append_printf (text, "\ncore.autocrlf = %s", spec->git_autocrlf);
  return g_string_free (text, FALSE);
}

static char *
list_permissions (SkerrySandbox *sandbox, const char *value)
{
  GString *list = g_string_new (NULL);
  const SkerrySpec *spec = skerry_sandbox_get_spec (sandbox);

  for (const SkerryAgentPermission *permission = spec->agent->permissions; permission->id != NULL; permission++)
    if (g_strcmp0 (g_hash_table_lookup (spec->permissions, permission->id), value) == 0)
      add_item (list, ", ", _ (permission->title));
  return g_string_free (list, list->len == 0);
}

static char *
describe_allowed (SkerrySandbox *sandbox)
{
  return list_permissions (sandbox, "allow");
}

static char *
describe_asked (SkerrySandbox *sandbox)
{
  return list_permissions (sandbox, "ask");
}

static char *
describe_denied (SkerrySandbox *sandbox)
{
  return list_permissions (sandbox, "deny");
}

static char *
list_paths (GStrv paths)
{
  return *paths != NULL ? g_strjoinv (", ", paths) : NULL;
}

static char *
describe_copied (SkerrySandbox *sandbox)
{
  return list_paths (skerry_sandbox_get_spec (sandbox)->copied);
}

static char *
describe_left_out (SkerrySandbox *sandbox)
{
  return list_paths (skerry_sandbox_get_spec (sandbox)->left_out);
}

static char *
describe_shared (SkerrySandbox *sandbox)
{
  GPtrArray *folders = skerry_sandbox_get_spec (sandbox)->shared_folders;
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < folders->len; i++)
    {
      const SkerrySharedFolder *folder = folders->pdata[i];
      g_autofree char *path = g_str_equal (folder->path, ".") ? skerry_sandbox_dup_display_path (sandbox)
                                                              : skerry_dup_display_path (folder->path);
      g_autofree char *target = skerry_shared_folders_dup_target (folders, i);
      g_autofree char *inside = g_filename_display_name (target);

      /* Translators: A folder of the user’s, and where the sandbox has it. */
      g_string_append_printf (list, folder->writable ? _ ("%s as %s, writable") : _ ("%s as %s, read-only"), path,
                              inside);
      g_string_append_c (list, '\n');
    }
  if (folders->len > 0)
    g_string_append (list, _ ("Nothing in a shared folder is hidden or can be undone."));
  return g_string_free (list, list->len == 0);
}

/* While it runs, the banner says this. */
static char *
describe_reach (SkerrySandbox *sandbox)
{
  return skerry_sandbox_get_status (sandbox) != SKERRY_STATUS_RUNNING ? g_strdup (skerry_describe_network (sandbox))
                                                                      : NULL;
}

static char *
describe_agent (SkerrySandbox *sandbox)
{
  const SkerryAgentKind *kind = skerry_sandbox_get_spec (sandbox)->agent;

  return g_strdup_printf ("%s (%s)", kind->title, kind->version);
}

static char *
describe_devcontainer (SkerrySandbox *sandbox)
{
  const SkerryDevcontainer *devcontainer = skerry_sandbox_get_spec (sandbox)->environment->devcontainer;

  return devcontainer != NULL ? g_strdup (devcontainer->path) : NULL;
}

static char *
describe_runtimes (SkerrySandbox *sandbox)
{
  return skerry_word_technologies (skerry_sandbox_get_spec (sandbox)->environment, SKERRY_TECHNOLOGY_RUNTIME);
}

static char *
describe_tools (SkerrySandbox *sandbox)
{
  return skerry_word_technologies (skerry_sandbox_get_spec (sandbox)->environment, SKERRY_TECHNOLOGY_TOOL);
}

static char *
describe_services (SkerrySandbox *sandbox)
{
  return skerry_word_technologies (skerry_sandbox_get_spec (sandbox)->environment, SKERRY_TECHNOLOGY_SERVICE);
}

static char *
describe_packages (SkerrySandbox *sandbox)
{
  GString *list = g_string_new (NULL);

  for (char **package = skerry_sandbox_get_spec (sandbox)->environment->packages; *package != NULL; package++)
    add_item (list, ", ", *package);
  return g_string_free (list, list->len == 0);
}

static char *
describe_providers (SkerrySandbox *sandbox)
{
  GPtrArray *accounts = skerry_sandbox_get_spec (sandbox)->accounts;
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < accounts->len; i++)
    add_item (list, ", ", skerry_account_get_title (accounts->pdata[i]));
  return g_string_free (list, list->len == 0);
}

static char *
describe_container (SkerrySandbox *sandbox)
{
  return g_strdup (skerry_sandbox_get_container_id (sandbox));
}

static char *
describe_limits (SkerrySandbox *sandbox)
{
  const SkerrySpec *spec = skerry_sandbox_get_spec (sandbox);
  g_autofree char *memory = g_format_size_full (spec->memory, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *cpus = spec->cpus > 0 ? g_strdup_printf ("%g", spec->cpus) : g_strdup (C_ ("CPUs", "all"));

  return g_strdup_printf (_ ("Memory: %s · CPUs: %s · Processes: %u"), memory, cpus, spec->processes);
}

const SkerryField *
skerry_fields_list (void)
{
  static const SkerryField fields[] = {
    { "name", describe_name },
    { "image", describe_image },
    { "status", describe_status },
    { "id", describe_id },
    { "sdk_url", describe_sdk_url, TRUE },
    { "web_url", describe_web_url, TRUE },
    { "profile", describe_profile, TRUE },
    { "server", describe_server },
    { "created", describe_created },
    { "updated", describe_updated },
    { "path", skerry_sandbox_dup_display_path },
    { "git", describe_git, TRUE },
    { "allowed", describe_allowed, TRUE },
    { "asked", describe_asked, TRUE },
    { "denied", describe_denied, TRUE },
    { "shared", describe_shared, TRUE },
    { "copied", describe_copied, TRUE },
    { "left_out", describe_left_out, TRUE },
    { "variables", describe_variables, TRUE },
    { "files", describe_files, TRUE },
    { "network", describe_reach, TRUE },
    { "agent", describe_agent, TRUE },
    { "devcontainer", describe_devcontainer, TRUE },
    { "runtimes", describe_runtimes, TRUE },
    { "tools", describe_tools, TRUE },
    { "services", describe_services, TRUE },
    { "packages", describe_packages, TRUE },
    { "providers", describe_providers, TRUE },
    { "container", describe_container },
    { "limits", describe_limits, TRUE },
    { NULL },
  };

  return fields;
}

const char *
skerry_describe_network (SkerrySandbox *sandbox)
{
  switch (skerry_sandbox_get_spec (sandbox)->network)
    {
    case SKERRY_NETWORK_OPEN:
      return _ ("Its network is open: it can reach any host.");
    case SKERRY_NETWORK_OFFLINE:
      return _ ("It is offline: it reaches only its models and services.");
    default:
      return _ ("Its network is guarded: it reaches only its models and the hosts you allow.");
    }
}
