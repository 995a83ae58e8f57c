#include "sandboxes/operations/skerry-sandbox-files.h"

#include <sys/stat.h>

#include "container/skerry-relay-install.h"
#include "container/skerry-sandbox-mounts.h"
#include "environment/services/skerry-sidecars.h"
#include "profiles/skerry-instruction.h"
#include "sandboxes/operations/skerry-plan.h"

#define REMOVE_SECONDS 30

static void
append_folders (GString *text, const SkerryRecord *record)
{
  const SkerrySpec *spec = record->spec;

  if (skerry_record_has_copy (record))
    {
      g_string_append (text,
                       "- " SKERRY_WORKSPACE " is a copy. Your changes reach the user's folder by themselves, and "
                       "theirs reach you. Dependency folders and caches stay here.\n"
                       "- A file with secrets may be empty or hold stand-in values. What you write over it stays "
                       "here.\n"
                       "- Git hooks, editor tasks and other files that the user's computer would run unasked wait "
                       "until the user accepts them. Say so when you change one.\n");
      g_string_append (text, spec->git_writable ? "- Your git commits reach the user's repository.\n"
                                                : "- Your git commits stay here; the user commits.\n");
    }
  for (guint i = 0; i < spec->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = spec->shared_folders->pdata[i];
      g_autofree char *target = skerry_shared_folders_dup_target (spec->shared_folders, i);

      g_string_append_printf (text, "- %s is the user's own folder. %s\n", target,
                              folder->writable ? "Changes there cannot be undone." : "It is read-only.");
    }
}

static void
append_command (GString *text, const char *introduction, const char *command)
{
  g_autoptr (GString) indented = g_string_new (command);

  g_string_replace (indented, "\n", "\n    ", 0);
  if (*command != '\0')
    g_string_append_printf (text, "\n%s\n\n    %s\n", introduction, indented->str);
}

static void
append_commands (GString *text, const SkerryEnvironment *environment)
{
  append_command (
      text,
      "The set-up command installs the project's dependencies. Skerry runs it in a new sandbox, and between "
      "your turns when a lockfile has changed. If you need it sooner, run it in " SKERRY_WORKSPACE " with CI=true:",
      environment->setup);
  append_command (text,
                  "The check command runs the project's tests. Run it in " SKERRY_WORKSPACE
                  " with CI=true to verify a change:",
                  environment->check);
  append_command (text, "Skerry runs this command whenever the sandbox starts, so what it launches may be running:",
                  environment->start);
}

static void
append_services (GString *text, const SkerryEnvironment *environment)
{
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (environment);

  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];
      const SkerryServiceKind *kind = skerry_sidecar_find_kind (service);

      g_string_append_printf (text, "- %s runs at the host name %s",
                              kind != NULL ? skerry_catalog_find (kind->id)->title : service->image, service->name);
      if (kind != NULL && service->port != kind->port)
        g_string_append_printf (text, ", on port %u", service->port);
      g_string_append (text, kind != NULL ? "; the environment has its settings.\n"
                                          : "; the user cannot undo what you do to its data.\n");
    }
  if (environment->sidecars->len > 0)
    g_string_append (text, "- Those services are also on localhost. There is no Docker here to start others with.\n");
  if (skerry_environment_has_technology (environment, "chromium"))
    g_string_append (text,
                     "- Chromium and ChromeDriver are installed, for headless use. $CHROME_BIN is the browser.\n");
}

/* What the agent is told of its sandbox. It is for the model, so it is not translated. */
static GBytes *
briefing_new (const SkerryRecord *record, SkerryProfiles *profiles)
{
  static const char *const network[] = {
    [SKERRY_NETWORK_GUARDED] = "The only way out is the HTTP proxy that is already configured. Package sources are "
                               "allowed. Other hosts wait for the user's answer, and a 403 says why one was refused. "
                               "A port of the user's computer that they lend appears on localhost.",
    [SKERRY_NETWORK_OPEN] = "The network is open.",
    [SKERRY_NETWORK_OFFLINE] = "There is no network, so nothing can be downloaded.",
  };
  const SkerrySpec *spec = record->spec;
  g_autoptr (SkerryProfileSnapshot) profile = skerry_profiles_dup_snapshot (profiles, spec->profile, NULL);
  GString *text = g_string_new ("# Your sandbox\n\n"
                                "- You run in a container. The project is at " SKERRY_WORKSPACE ".\n"
                                "- You cannot become root. Install into the home folder, which is kept. For a Debian "
                                "package, ask the user to choose Install Package in Skerry.\n"
                                "- The user can open a server that you start on any port.\n");

  if (profile != NULL)
    {
      g_autofree char *instruction = skerry_instruction_for_agent (profile);

      g_string_prepend (g_string_prepend_c (text, '\n'), instruction);
    }
  g_string_append_printf (text, "- %s\n", network[spec->network]);
  if (*record->env_fingerprint != '\0')
    g_string_append (text, "- What you read may show [secret:NAME] in place of the user's sensitive variable NAME, or "
                           "[secret:/a/path] in place of a sensitive file. Programs and files have the real value, and "
                           "nothing turns the marker back into it. So never write the marker into a file or a command: "
                           "use \"$NAME\" or the path. In a file that shows one, edit around it, and do not rewrite "
                           "the whole file. Do not try to reveal the value.\n");
  append_folders (text, record);
  append_services (text, spec->environment);
  append_commands (text, spec->environment);
  return g_string_free_to_bytes (text);
}

gboolean
skerry_sandbox_files_put (SkerryRuntime *runtime, const char *container, const SkerryRecord *record,
                          SkerryResolvedEnv *resolved_env, const SkerryOwnSetup *own_setup, GError **error)
{
  SkerryUser user = skerry_sandbox_mounts_get_user (record->mounts, skerry_runtime_get_info (runtime));
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  /* A skill may install packages in its folder. */
  for (guint i = 0; i < own_setup->entries->len; i++)
    {
      SkerryTarEntry entry = g_array_index (own_setup->entries, SkerryTarEntry, i);

      entry.uid = user.uid;
      entry.gid = user.gid;
      g_array_append_val (files, entry);
    }
  skerry_resolved_env_append_entries (resolved_env, files, user.uid, user.gid);
  return skerry_runtime_put_files (runtime, container, (SkerryTarEntry *) files->data, files->len, error);
}

/* Blocks. */
static GBytes *
settings_new (SkerryRuntime *runtime, const SkerrySpec *spec)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_auto (GStrv) instructions = skerry_own_setup_list_project_instructions (spec, disk);
  SkerryAgentSettings settings = { spec->trust_project, (const char *const *) instructions, spec->mcp_servers };
  char *text = skerry_agent_kind_dup_settings (spec->agent, &settings);

  return g_bytes_new_take (text, strlen (text));
}

gboolean
skerry_sandbox_files_refresh (SkerryRuntime *runtime, const char *container, const SkerryRecord *record,
                              SkerryProfiles *profiles, GError **error)
{
  g_autoptr (GBytes) briefing = briefing_new (record, profiles);
  g_autoptr (GBytes) settings = settings_new (runtime, record->spec);
  const SkerryTarEntry files[] = {
    { SKERRY_INSTRUCTIONS_PATH, S_IFREG | 0644, briefing },
    { SKERRY_AGENT_SETTINGS_PATH, S_IFREG | 0644, settings },
  };

  return skerry_relay_install_in_sandbox (runtime, container, record->id, files, G_N_ELEMENTS (files), error);
}

static gboolean
retire_file (SkerryRuntime *runtime, SkerryGroupKey *key, const char *generation, const char *path, GError **error)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (runtime);
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, error);
  const SkerryContainer *container = skerry_group_find (group, generation, NULL);
  const char *command[] = { "/bin/rm", "-f", "--", path, NULL };

  if (container == NULL)
    return group != NULL;

  SkerryUser user = skerry_container_get_user (container, info);
  SkerryTarEntry blank = { path, S_IFREG | 0600, .uid = user.uid, .gid = user.gid };

  return skerry_runtime_run (runtime, container->id, command, NULL, NULL, REMOVE_SECONDS, NULL, NULL) ||
         skerry_runtime_put_files (runtime, container->id, &blank, 1, error);
}

void
skerry_sandbox_files_retire (SkerryRuntime *runtime, SkerryGroupKey *key, const SkerryRecord *record,
                             const SkerryRecord *old)
{
  for (char **path = old->home_files; *path != NULL; path++)
    {
      g_autoptr (GError) error = NULL;

      if (g_strv_contains ((const char *const *) record->home_files, *path))
        continue;
      if (!retire_file (runtime, key, record->generation, *path, &error))
        g_message ("Could not remove %s from the sandbox %s: %s", *path, record->id, error->message);
    }
}
