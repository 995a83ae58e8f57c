#include "sandboxes/skerry-plan.h"

#include "base/skerry-json.h"
#include "environment/skerry-catalog.h"
#include "runtime/skerry-labels.h"
#include "sandboxes/skerry-hardening.h"
#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-own-setup.h"
#include "sandboxes/skerry-parts.h"

static void
add_all (JsonArray *array, const char *const *strings)
{
  for (; *strings != NULL; strings++)
    json_array_add_string_element (array, *strings);
}

static void
add_joined (JsonArray *array, const char *first, const char *second)
{
  g_autofree char *text = g_strconcat (first, second, NULL);

  json_array_add_string_element (array, text);
}

static JsonObject *
labels_new (const SkerryRecord *record, const SkerryDockerInfo *engine)
{
  g_autofree char *state = skerry_hardening_dup_state (engine);

  return skerry_json_new (SKERRY_LABEL_MANAGER, skerry_json_string ("true"), SKERRY_LABEL_GROUP,
                          skerry_json_string (record->id), SKERRY_LABEL_STATE, skerry_json_string (state), NULL);
}

static JsonObject *
container_new (const SkerryRecord *record, const SkerryDockerInfo *engine, const char *image, const char *user)
{
  SkerryLimits limits = { record->spec->memory, record->spec->cpus, record->spec->processes };
  JsonObject *labels = labels_new (record, engine);

  json_object_set_string_member (labels, SKERRY_LABEL_GENERATION, record->generation);
  return skerry_json_new ("Image", skerry_json_string (image), "User", skerry_json_string (user), "Labels",
                          skerry_json_object (labels), "HostConfig",
                          skerry_json_object (skerry_hardening_new_host_config (engine, limits)), NULL);
}

static void
add_git_environment (JsonArray *variables, const SkerrySpec *spec)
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
        g_autofree char *key = g_strdup_printf ("GIT_CONFIG_KEY_%u=", count);
        g_autofree char *value = g_strdup_printf ("GIT_CONFIG_VALUE_%u=", count++);

        add_joined (variables, key, settings[i][0]);
        add_joined (variables, value, settings[i][1]);
      }

  g_autofree char *total = g_strdup_printf ("GIT_CONFIG_COUNT=%u", count);

  json_array_add_string_element (variables, total);
}

static JsonArray *
environment_new (const SkerryRecord *record)
{
  const SkerrySpec *spec = record->spec;
  SkerryAgentConfig config = { skerry_plan_get_agent_password (record),
                               spec->accounts,
                               spec->permissions,
                               spec->trust_project,
                               SKERRY_INSTRUCTIONS_PATH,
                               spec->bring_own_setup ? SKERRY_OWN_SETUP_PATH : NULL };
  g_auto (GStrv) agent = skerry_agent_kind_dup_environment (spec->agent, &config);
  JsonArray *variables = json_array_new ();

  add_all (variables, (const char *const *) agent);
  add_git_environment (variables, spec);
  for (char **id = spec->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *technology = skerry_catalog_find (*id);

      if (technology->sidecar != NULL)
        add_all (variables, technology->sidecar->client_environment);
      if (spec->network == SKERRY_NETWORK_GUARDED)
        add_all (variables, technology->proxy_environment);
    }
  return variables;
}

static void
plan_main (SkerryPlan *self, const SkerryRecord *record, const SkerryDockerInfo *engine)
{
  g_auto (GStrv) agent = skerry_agent_kind_dup_command (record->spec->agent);
  g_auto (GStrv) command = skerry_inheritance_wrap_command (record, (const char *const *) agent);
  g_autoptr (JsonObject) record_object = skerry_record_to_json (record);
  g_autofree char *record_text = skerry_json_print (record_object);
  g_autoptr (GList) services = json_object_get_members (self->sidecars);
  JsonObject *body = self->main = container_new (record, engine, record->image, NULL);
  JsonObject *labels = skerry_json_get_object (body, "Labels");
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  /* As the entry point, so that a base image's own has no say. */
  json_object_set_member (body, "Entrypoint", skerry_json_strv ((const char *[]){ command[0], NULL }));
  json_object_set_member (body, "Cmd", skerry_json_strv ((const char *const *) command + 1));
  json_object_set_array_member (body, "Env", environment_new (record));

  json_object_set_string_member (labels, SKERRY_LABEL_ID, record->id);
  json_object_set_string_member (labels, SKERRY_LABEL_PROJECT, record->spec->project);
  json_object_set_string_member (labels, SKERRY_LABEL_RECORD, record_text);

  for (GList *service = services; service != NULL; service = service->next)
    g_ptr_array_add (names, service->data);
  skerry_hardening_set_workplace (body, engine, record->mounts, self->network,
                                  record->spec->network == SKERRY_NETWORK_GUARDED, (const char *const *) names->pdata);
}

static JsonObject *
sidecar_new (const SkerryRecord *record, const SkerryDockerInfo *engine, const SkerryTechnology *service,
             const char *volume)
{
  const SkerrySidecar *sidecar = service->sidecar;
  JsonObject *body = container_new (record, engine, sidecar->image, sidecar->user);
  JsonArray *mounts = json_array_new ();

  json_array_add_object_element (mounts, skerry_mount_new ("volume", volume, sidecar->data_path, FALSE));
  json_object_set_member (body, "Cmd", skerry_json_strv (sidecar->command));
  json_object_set_member (body, "Env", skerry_json_strv (sidecar->environment));
  json_object_set_string_member (skerry_json_get_object (body, "Labels"), SKERRY_LABEL_SERVICE, service->id);
  json_object_set_array_member (skerry_json_get_object (body, "HostConfig"), "Mounts", mounts);
  return body;
}

SkerryPlan *
skerry_plan_new (const SkerryRecord *record, const SkerryDockerInfo *engine)
{
  static const SkerryDockerInfo ordinary = { .limits_memory = TRUE, .limits_cpus = TRUE, .limits_processes = TRUE };
  SkerryPlan *self = g_new0 (SkerryPlan, 1);
  g_autoptr (GStrvBuilder) volumes = g_strv_builder_new ();

  engine = engine ?: &ordinary;
  self->labels = labels_new (record, engine);
  self->sidecars = json_object_new ();
  if (record->spec->network == SKERRY_NETWORK_OPEN)
    self->network = skerry_part_dup_name (record->id, NULL);

  for (guint i = 0; i < json_array_get_length (record->mounts); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (record->mounts, i), "Type"), "volume") == 0)
      g_strv_builder_add (volumes, skerry_json_get_string (skerry_json_object_at (record->mounts, i), "Source"));

  for (char **id = record->spec->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->sidecar != NULL)
      {
        g_autofree char *volume = skerry_part_dup_name (record->id, *id);

        json_object_set_object_member (self->sidecars, *id,
                                       sidecar_new (record, engine, skerry_catalog_find (*id), volume));
        g_strv_builder_add (volumes, volume);
      }

  self->volumes = g_strv_builder_end (volumes);
  plan_main (self, record, engine);
  return self;
}

void
skerry_plan_free (SkerryPlan *self)
{
  json_object_unref (self->main);
  json_object_unref (self->sidecars);
  json_object_unref (self->labels);
  g_strfreev (self->volumes);
  g_free (self->network);
  g_free (self);
}

const char *
skerry_plan_get_agent_password (const SkerryRecord *record)
{
  return record->id;
}
