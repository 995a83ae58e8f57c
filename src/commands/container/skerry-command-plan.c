#include "commands/container/skerry-command-plan.h"

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "container/skerry-sandbox-layout.h"
#include "container/skerry-sandbox-mounts.h"

static char *
digest_settings (const SkerryExecutorNeeds *needs, SkerryNetworkMode network)
{
  const SkerryProfileSnapshot *profile = needs->profile;
  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autofree char *text = g_strdup_printf ("%s\n%d\n%.0f\n%" G_GUINT64_FORMAT "\n%s\n%s", image, network,
                                           profile->cpus * 1000, profile->memory, profile->persistent_path ?: "",
                                           skerry_resolved_env_get_fingerprint (needs->resolved_env));

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

char *
skerry_command_plan_digest_settings (const SkerryExecutorNeeds *needs)
{
  return digest_settings (needs, needs->profile->network);
}

gboolean
skerry_command_plan_can_keep_home (const SkerryCommandPlan *self, const SkerryExecutorNeeds *needs)
{
  g_autofree char *settings = digest_settings (needs, self->network);

  return g_str_equal (settings, self->settings);
}

static gboolean
has_project (const SkerryGroupKey *key)
{
  return g_path_is_absolute (key->project);
}

gboolean
skerry_command_plan_has_copy (const SkerryCommandPlan *self, const SkerryGroupKey *key)
{
  return has_project (key) && self->covered_folders == NULL &&
         !skerry_shared_folders_have_project (self->shared_folders);
}

gboolean
skerry_command_plan_has_mounts (const SkerryCommandPlan *self, const SkerryExecutorNeeds *needs)
{
  return self->covered_folders == NULL && skerry_shared_folders_equal (self->shared_folders, needs->shared_folders);
}

GPtrArray *
skerry_command_plan_list_covers (const SkerryCommandPlan *self, SkerryRuntime *runtime, const SkerryGroupKey *key,
                                 GError **error)
{
  g_autoptr (GPtrArray) mounts = skerry_mounts_new ();

  for (char **folder = self->covered_folders; folder != NULL && *folder != NULL; folder++)
    {
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, *folder, -1);
      g_autofree char *purpose = g_strdup_printf ("dependencies-%.8s%s", digest, self->volume_suffix);
      g_autofree char *volume = skerry_group_dup_volume_name (key->id, purpose);
      g_autofree char *target = g_canonicalize_filename (*folder, SKERRY_WORKSPACE);
      gboolean exists = FALSE;

      if (!skerry_runtime_has_volume (runtime, volume, &exists, error))
        return NULL;
      if (exists)
        skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, volume, target, FALSE);
    }
  return g_steal_pointer (&mounts);
}

/* @object may be NULL. */
static SkerryCommandPlan *
from_json (JsonObject *object)
{
  SkerryCommandPlan *self = g_atomic_rc_box_new (SkerryCommandPlan);
  g_autoptr (GError) error = NULL;

  *self = (SkerryCommandPlan){
    .settings = g_strdup (skerry_json_get_string (object, "settings") ?: ""),
    .database = skerry_json_get_int (object, "database", 0),
    .network = skerry_json_get_int (object, "network", SKERRY_NETWORK_OFFLINE),
    .has_trust_variables = skerry_json_get_boolean (object, "trustVariables", FALSE),
    .shared_folders = skerry_shared_folders_new (),
    .volume_suffix = g_strdup (skerry_json_get_string (object, "volumeSuffix") ?: ""),
    .covered_folders = skerry_json_get (object, "own") != NULL ? skerry_json_dup_strv (object, "own") : NULL,
  };
  skerry_shared_folders_read (object, "shared", self->shared_folders, &error);
  return self;
}

static char *
print (const SkerryCommandPlan *self)
{
  g_autoptr (JsonObject) object =
      skerry_json_new ("shared", skerry_shared_folders_to_json (self->shared_folders), NULL);

  json_object_set_string_member (object, "settings", self->settings);
  json_object_set_int_member (object, "database", self->database);
  json_object_set_int_member (object, "network", self->network);
  json_object_set_boolean_member (object, "trustVariables", self->has_trust_variables);
  json_object_set_string_member (object, "volumeSuffix", self->volume_suffix);
  return skerry_json_print (object);
}

SkerryCommandPlan *
skerry_command_plan_read (const SkerryContainer *container)
{
  const char *text = container != NULL ? container->record : NULL;
  g_autoptr (JsonObject) object = text != NULL ? skerry_json_parse_object (text, -1, NULL) : NULL;

  return object != NULL ? from_json (object) : NULL;
}

SkerryCommandPlan *
skerry_command_plan_ref (SkerryCommandPlan *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
plan_clear (gpointer data)
{
  SkerryCommandPlan *self = data;

  g_free (self->settings);
  g_ptr_array_unref (self->shared_folders);
  g_strfreev (self->covered_folders);
  g_free (self->volume_suffix);
}

void
skerry_command_plan_unref (SkerryCommandPlan *self)
{
  g_atomic_rc_box_release_full (self, plan_clear);
}

SkerryCommandPlan *
skerry_command_plan_new (const SkerryGroupKey *key, const SkerryExecutorNeeds *needs, const SkerryCommandPlan *kept,
                         const char *volume_suffix)
{
  g_autoptr (SkerryCommandPlan) self = from_json (NULL);

  skerry_take_string (&self->settings, skerry_command_plan_digest_settings (needs));
  skerry_take_string (&self->volume_suffix, g_strdup (kept != NULL ? kept->volume_suffix : volume_suffix));
  self->has_trust_variables = TRUE;
  self->database = needs->database;
  self->network = needs->profile->network;
  if (!has_project (key))
    return g_steal_pointer (&self);

  g_ptr_array_unref (self->shared_folders);
  self->shared_folders = skerry_shared_folders_copy (needs->shared_folders);
  return g_steal_pointer (&self);
}

SkerryGroupSpec *
skerry_command_plan_describe (const SkerryCommandPlan *self, SkerryRuntime *runtime, SkerryGroupKey *key,
                              const SkerryProfileSnapshot *profile, const char *generation, GError **error)
{
  SkerrySandboxMounts wanted = {
    .id = key->id,
    .project = has_project (key) ? key->project : NULL,
    .volume_suffix = self->volume_suffix,
    .shared_folders = self->shared_folders,
    .persistent_volume = profile->persistent_volume,
    .persistent_path = profile->persistent_path,
  };
  g_autoptr (GPtrArray) mounts = skerry_sandbox_mounts_list (&wanted, runtime, error);

  if (mounts == NULL)
    return NULL;

  g_autofree char *image = skerry_profile_image_dup_name (profile);
  SkerryGroupSpec *group = skerry_group_spec_new (key, generation, image);

  group->name = g_strdup_printf ("skerry-run-%s-%s-%s", key->profile, key->id + strlen ("run-"), generation);
  group->record = print (self);
  group->limits = (SkerryResourceLimits){ profile->memory, profile->cpus, SKERRY_DEFAULT_PROCESSES };
  group->shell = g_strdup ("/bin/sh");
  group->shared_volume = g_strdup (profile->persistent_volume);
  group->main->command = g_strdupv ((char *[]){ SKERRY_RELAY_PATH, "keep", NULL });
  skerry_container_spec_set_variable (group->main, "HOME", SKERRY_SANDBOX_HOME);
  skerry_container_spec_set_variable (group->main, "NPM_CONFIG_PREFIX", SKERRY_SANDBOX_HOME "/.local");
  skerry_sandbox_layout_apply (group, skerry_runtime_get_info (runtime), mounts, self->network);
  return group;
}
