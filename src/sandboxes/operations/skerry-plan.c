#include "sandboxes/operations/skerry-plan.h"

#include <unistd.h>

#include "base/skerry-json.h"
#include "container/skerry-sandbox-layout.h"
#include "environment/services/skerry-sidecars.h"
#include "runtime/skerry-compose.h"
#include "sandboxes/spec/skerry-inheritance.h"

static void
add_git_variables (SkerryContainerSpec *container, const SkerrySpec *spec)
{
  const char *settings[][2] = {
    { "core.autocrlf", spec->git_autocrlf },
    /* The repository's other worktrees are not mounted, and would look abandoned. */
    { "gc.worktreePruneExpire", "never" },
    { "user.name", spec->git_name },
    { "user.email", spec->git_email },
  };
  guint count = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (*settings[i][1] != '\0')
      {
        g_autofree char *key = g_strdup_printf ("GIT_CONFIG_KEY_%u", count);
        g_autofree char *value = g_strdup_printf ("GIT_CONFIG_VALUE_%u", count++);

        skerry_container_spec_set_variable (container, key, settings[i][0]);
        skerry_container_spec_set_variable (container, value, settings[i][1]);
      }

  g_autofree char *total = g_strdup_printf ("%u", count);

  skerry_container_spec_set_variable (container, "GIT_CONFIG_COUNT", total);
}

static void
add_agent (SkerryContainerSpec *container, const SkerryRecord *record)
{
  const SkerrySpec *spec = record->spec;
  SkerryAgentConfig config = {
    .password = skerry_plan_get_agent_password (record),
    .accounts = spec->accounts,
    .served_models = record->served_models,
    .permissions = spec->permissions,
    .trust_project = spec->trust_project,
    .instructions_path = SKERRY_INSTRUCTIONS_PATH,
  };
  g_auto (GStrv) variables = skerry_agent_kind_dup_environment (spec->agent, &config);
  g_auto (GStrv) command = skerry_agent_kind_dup_command (spec->agent);

  skerry_container_spec_add_variables (container, (const char *const *) variables);
  container->command = skerry_inheritance_wrap_command (record, (const char *const *) command);
}

static GStrv
dup_unless_empty (GStrv words)
{
  return *words != NULL ? g_strdupv (words) : NULL;
}

static void
add_services (SkerryGroupSpec *group, const SkerryEnvironment *environment)
{
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (environment);
  g_auto (GStrv) client_variables = skerry_sidecars_dup_client_variables (services);

  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];
      SkerryContainerSpec *sidecar = skerry_group_spec_add_sidecar (group, service->name, service->image);
      g_autofree char *purpose = skerry_sidecars_dup_volume_purpose (environment, service);

      sidecar->user = *service->user != '\0' ? g_strdup (service->user) : NULL;
      sidecar->command = dup_unless_empty (service->command);
      sidecar->entrypoint = dup_unless_empty (service->entrypoint);
      sidecar->host_names = g_strdupv (service->host_names);
      sidecar->volume_prefix = skerry_group_dup_volume_name (group->key->id, purpose);
      skerry_container_spec_add_variables (sidecar, (const char *const *) service->variables);
      if (*service->volume != '\0')
        skerry_mounts_add (sidecar->mounts, SKERRY_MOUNT_VOLUME, sidecar->volume_prefix, service->volume, FALSE);
    }
  skerry_container_spec_add_variables (group->main, (const char *const *) client_variables);
}

SkerryGroupSpec *
skerry_plan_new (const SkerryRecord *record, const SkerryRuntimeInfo *info)
{
  const SkerrySpec *spec = record->spec;
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, record->id);
  g_autoptr (JsonObject) stored = skerry_record_to_json (record);
  SkerryGroupSpec *group = skerry_group_spec_new (key, record->generation, record->image);

  group->name = g_strconcat ("skerry-", spec->name, "-", record->generation, NULL);
  group->project = g_strdup (spec->project);
  group->record = skerry_json_print (stored);
  group->limits = (SkerryResourceLimits){ spec->memory, spec->cpus, spec->processes };
  group->shell = g_strdup ("/bin/bash");
  group->shared_volume = g_strdup (record->persistent_volume);

  add_agent (group->main, record);
  add_git_variables (group->main, spec);
  add_services (group, spec->environment);
  skerry_sandbox_layout_apply (group, info, record->mounts, spec->network);
  return group;
}

char *
skerry_plan_dup_compose (const SkerryRecord *record, const SkerryRuntimeInfo *info)
{
  SkerryRuntimeInfo ordinary = { .features = SKERRY_RUNTIME_ALL_FEATURES, .uid = getuid (), .gid = getgid () };
  g_autoptr (SkerryGroupSpec) group = skerry_plan_new (record, info ?: &ordinary);

  return skerry_compose_render (group, info ?: &ordinary);
}

const char *
skerry_plan_get_agent_password (const SkerryRecord *record)
{
  return record->id;
}
