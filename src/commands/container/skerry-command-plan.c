#include "commands/container/skerry-command-plan.h"

#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "container/skerry-package-probe.h"
#include "container/skerry-sandbox-layout.h"
#include "workspace/skerry-project-scan.h"
#include "workspace/skerry-protection.h"

char *
skerry_command_plan_digest_settings (const SkerryExecutorNeeds *needs)
{
  const SkerryProfileSnapshot *profile = needs->profile;
  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autofree char *text = g_strdup_printf ("%s\n%d\n%.0f\n%" G_GUINT64_FORMAT "\n%s\n%s", image, profile->network,
                                           profile->cpus * 1000, profile->memory, profile->persistent_path ?: "",
                                           skerry_resolved_env_get_fingerprint (needs->resolved_env));

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

static gboolean
has_project (const SkerryGroupKey *key)
{
  return g_path_is_absolute (key->project);
}

/* A mount sticks to a file, not to its name, so a file that is replaced is no longer masked. Of another machine's files
 * only the names count, since asking would slow down every command. */
static void
stamp_file (GString *stamp, SkerryRuntime *runtime, const char *project, const char *name)
{
  g_autofree char *path = g_build_filename (project, name, NULL);
  struct stat status;
  gboolean is_known = skerry_runtime_get_info (runtime)->ssh == NULL && lstat (path, &status) == 0;

  g_string_append_printf (stamp, "%s %" G_GUINT64_FORMAT "\n", name, is_known ? (guint64) status.st_ino : 0);
}

static char *
dup_stamp (const SkerryCommandPlan *self, SkerryRuntime *runtime, const char *project)
{
  g_autoptr (GString) stamp = g_string_new (self->has_git ? "git\n" : "");

  stamp_file (stamp, runtime, project, ".");
  stamp_file (stamp, runtime, project, ".git");
  for (char **path = self->hidden_files; *path != NULL; path++)
    stamp_file (stamp, runtime, project, *path);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, stamp->str, -1);
}

gboolean
skerry_command_plan_still_protects (const SkerryCommandPlan *self, SkerryRuntime *runtime, const SkerryGroupKey *key)
{
  g_autofree char *stamp = has_project (key) ? dup_stamp (self, runtime, key->project) : NULL;

  return g_strcmp0 (stamp, self->stamp) == 0;
}

/* @object may be NULL. */
static SkerryCommandPlan *
from_json (JsonObject *object)
{
  SkerryCommandPlan *self = g_atomic_rc_box_new (SkerryCommandPlan);

  *self = (SkerryCommandPlan){
    .settings = g_strdup (skerry_json_get_string (object, "settings") ?: ""),
    .database = skerry_json_get_int (object, "database", 0),
    .network = skerry_json_get_int (object, "network", SKERRY_NETWORK_OFFLINE),
    .package_sources = skerry_json_dup_strv (object, "sources"),
    .hidden_files = skerry_json_dup_strv (object, "hidden"),
    .own_folders = skerry_json_dup_strv (object, "own"),
    .has_git = skerry_json_get_boolean (object, "git", FALSE),
    .stamp = g_strdup (skerry_json_get_string (object, "stamp")),
    .volume_suffix = g_strdup (skerry_json_get_string (object, "volumeSuffix") ?: ""),
  };
  return self;
}

static char *
print (const SkerryCommandPlan *self)
{
  g_autoptr (JsonObject) object = skerry_json_new ("stamp", skerry_json_string (self->stamp), NULL);

  json_object_set_string_member (object, "settings", self->settings);
  json_object_set_int_member (object, "database", self->database);
  json_object_set_int_member (object, "network", self->network);
  json_object_set_member (object, "sources", skerry_json_strv ((const char *const *) self->package_sources));
  json_object_set_member (object, "hidden", skerry_json_strv ((const char *const *) self->hidden_files));
  json_object_set_member (object, "own", skerry_json_strv ((const char *const *) self->own_folders));
  json_object_set_boolean_member (object, "git", self->has_git);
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
  g_strfreev (self->package_sources);
  g_strfreev (self->hidden_files);
  g_strfreev (self->own_folders);
  g_free (self->stamp);
  g_free (self->volume_suffix);
}

void
skerry_command_plan_unref (SkerryCommandPlan *self)
{
  g_atomic_rc_box_release_full (self, plan_clear);
}

static void
set_list (GStrv *field, GStrv value)
{
  g_strfreev (*field);
  *field = g_strdupv (value);
}

static gboolean
plan_protection (SkerryCommandPlan *self, SkerryRuntime *runtime, const char *project, const SkerryCommandPlan *kept,
                 GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autoptr (SkerryProjectScan) scan = skerry_project_scan_new (project, NULL, disk, error);

  if (scan == NULL)
    return FALSE;

  /* The list of dependency folders is kept, or a new empty volume would cover one that a command has made since. */
  set_list (&self->own_folders, kept != NULL ? kept->own_folders : scan->dependency_folders);
  set_list (&self->hidden_files, scan->secret_files);
  self->has_git = scan->has_git;
  self->stamp = dup_stamp (self, runtime, project);
  return TRUE;
}

static gboolean
ask_for_sources (SkerryCommandPlan *self, SkerryRuntime *runtime, const SkerryProfileSnapshot *profile,
                 GCancellable *cancellable, GError **error)
{
  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) sources = skerry_package_probe_run (runtime, image, cancellable, &cause);

  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  /* An image that lacks the programs to be asked with has no package manager either. */
  if (sources != NULL)
    set_list (&self->package_sources, sources);
  else
    g_debug ("The image %s names no package sources: %s", image, cause->message);
  return TRUE;
}

SkerryCommandPlan *
skerry_command_plan_new (SkerryRuntime *runtime, const SkerryGroupKey *key, const SkerryExecutorNeeds *needs,
                         const SkerryCommandPlan *kept, const char *volume_suffix, GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (SkerryCommandPlan) self = from_json (NULL);

  skerry_take_string (&self->settings, skerry_command_plan_digest_settings (needs));
  skerry_take_string (&self->volume_suffix, g_strdup (kept != NULL ? kept->volume_suffix : volume_suffix));
  self->database = needs->database;
  self->network = needs->profile->network;
  if (!has_project (key))
    return g_steal_pointer (&self);

  if (!plan_protection (self, runtime, key->project, kept, error))
    return NULL;
  if (kept != NULL)
    set_list (&self->package_sources, kept->package_sources);
  else if (self->network == SKERRY_NETWORK_GUARDED &&
           !ask_for_sources (self, runtime, needs->profile, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

static GPtrArray *
list_mounts (const SkerryCommandPlan *self, SkerryRuntime *runtime, const SkerryGroupKey *key,
             const SkerryProfileSnapshot *profile, GError **error)
{
  if (!has_project (key))
    {
      GPtrArray *mounts = skerry_mounts_new ();

      if (profile->persistent_path != NULL)
        skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, profile->persistent_volume, profile->persistent_path, FALSE);
      return mounts;
    }

  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autoptr (GHashTable) substitutes = g_hash_table_new (g_str_hash, g_str_equal);
  SkerryProtection protection = {
    .id = key->id,
    .project = key->project,
    .hidden = substitutes,
    .own_folders = (const char *const *) self->own_folders,
    .volume_suffix = self->volume_suffix,
    .persistent_volume = profile->persistent_volume,
    .persistent_path = profile->persistent_path,
  };

  for (char **path = self->hidden_files; *path != NULL; path++)
    g_hash_table_insert (substitutes, *path, "");
  return skerry_protection_list_mounts (&protection, disk, error);
}

SkerryGroupSpec *
skerry_command_plan_describe (const SkerryCommandPlan *self, SkerryRuntime *runtime, SkerryGroupKey *key,
                              const SkerryProfileSnapshot *profile, const char *generation, GError **error)
{
  g_autoptr (GPtrArray) mounts = list_mounts (self, runtime, key, profile, error);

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
