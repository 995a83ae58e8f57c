#include "sandboxes/operations/skerry-plan.h"

#include <unistd.h>

#include "base/skerry-json.h"
#include "container/skerry-sandbox-layout.h"
#include "environment/skerry-catalog.h"
#include "runtime/skerry-compose.h"
#include "sandboxes/operations/skerry-own-setup.h"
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
    .setup_path = spec->bring_own_setup ? SKERRY_OWN_SETUP_PATH : NULL,
  };
  g_auto (GStrv) variables = skerry_agent_kind_dup_environment (spec->agent, &config);
  g_auto (GStrv) command = skerry_agent_kind_dup_command (spec->agent);

  skerry_container_spec_add_variables (container, (const char *const *) variables);
  container->command = skerry_inheritance_wrap_command (record, (const char *const *) command);
}

static void
add_service (SkerryGroupSpec *group, const SkerryTechnology *service)
{
  const SkerrySidecar *row = service->sidecar;
  SkerryContainerSpec *sidecar = skerry_group_spec_add_sidecar (group, service->id, row->image);
  g_autofree char *volume = skerry_group_dup_volume_name (group->key->id, service->id);

  sidecar->user = g_strdup (row->user);
  sidecar->command = g_strdupv ((char **) row->command);
  skerry_container_spec_add_variables (sidecar, row->environment);
  skerry_mounts_add (sidecar->mounts, SKERRY_MOUNT_VOLUME, volume, row->data_path, FALSE);
  skerry_container_spec_add_variables (group->main, row->client_environment);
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
  for (char **id = spec->environment->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *technology = skerry_catalog_find (*id);

      if (technology->sidecar != NULL)
        add_service (group, technology);
      if (spec->network == SKERRY_NETWORK_GUARDED)
        skerry_container_spec_add_variables (group->main, technology->proxy_environment);
    }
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
