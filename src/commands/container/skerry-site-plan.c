#include "commands/container/skerry-site-plan.h"

#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "commands/skerry-profile-image-private.h"
#include "gateway/skerry-package-sources.h"
#include "link/skerry-link.h"
#include "sandboxes/skerry-hardening.h"
#include "sandboxes/skerry-mounts.h"
#include "sandboxes/skerry-parts.h"
#include "sandboxes/skerry-project-scan.h"

char *
skerry_site_digest_settings (const SkerryExecutorNeeds *needs)
{
  const SkerryProfileSnapshot *profile = needs->profile;
  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autofree char *text = g_strdup_printf ("%s\n%d\n%.0f\n%" G_GUINT64_FORMAT "\n%s\n%s", image, profile->network,
                                           profile->cpus * 1000, profile->memory, profile->persistent_path ?: "",
                                           skerry_resolved_env_get_fingerprint (needs->resolved_env));

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

static gboolean
has_project (const SkerrySite *self)
{
  return g_path_is_absolute (self->project);
}

/* A mount sticks to a file, not to its name, so one that is replaced is bare. Of another machine's files only the
 * names count, since asking would slow down every command. */
static void
stamp_file (GString *stamp, const SkerrySite *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->project, name, NULL);
  struct stat status;
  gboolean is_known = !skerry_docker_get_info (self->docker)->remote && lstat (path, &status) == 0;

  g_string_append_printf (stamp, "%s %" G_GUINT64_FORMAT "\n", name, is_known ? (guint64) status.st_ino : 0);
}

static char *
dup_stamp (const SkerrySite *self, JsonObject *plan)
{
  g_auto (GStrv) hidden = skerry_json_dup_strv (plan, "hidden");
  g_autoptr (GString) stamp = g_string_new (skerry_json_get_boolean (plan, "git", FALSE) ? "git\n" : "");

  stamp_file (stamp, self, ".");
  stamp_file (stamp, self, ".git");
  for (char **path = hidden; *path != NULL; path++)
    stamp_file (stamp, self, *path);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, stamp->str, -1);
}

gboolean
skerry_site_is_protected (const SkerrySite *self, JsonObject *plan)
{
  g_autofree char *stamp = has_project (self) ? dup_stamp (self, plan) : NULL;

  return g_strcmp0 (stamp, skerry_json_get_string (plan, "stamp")) == 0;
}

static gboolean
plan_protection (const SkerrySite *self, JsonObject *plan, JsonObject *kept, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (self->docker);
  g_autoptr (SkerryProjectScan) scan = skerry_project_scan_new (self->project, disk, error);

  if (scan == NULL)
    return FALSE;

  /* A dependency folder that the sandbox has made since is not the user's, and must not turn empty. */
  g_auto (GStrv) own = kept != NULL ? skerry_json_dup_strv (kept, "own") : g_strdupv (scan->dependency_folders);

  json_object_set_member (plan, "own", skerry_json_strv ((const char *const *) own));
  json_object_set_member (plan, "hidden", skerry_json_strv ((const char *const *) scan->secret_files));
  json_object_set_boolean_member (plan, "git", scan->has_git);

  g_autofree char *stamp = dup_stamp (self, plan);

  json_object_set_string_member (plan, "stamp", stamp);
  return TRUE;
}

/* An image too bare to be asked has no package manager either. */
static GStrv
ask_for_sources (const SkerrySite *self, const char *image, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStrv sources = skerry_package_sources_ask (self->docker, image, cancellable, &cause);

  if (!skerry_is_cancelled (cause) && !g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    return sources ?: g_new0 (char *, 1);
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

JsonObject *
skerry_site_plan (const SkerrySite *self, const SkerryExecutorNeeds *needs, JsonObject *kept, GCancellable *cancellable,
                  GError **error)
{
  g_autofree char *settings = skerry_site_digest_settings (needs);
  g_autoptr (JsonObject) plan = skerry_json_new ("settings", skerry_json_string (settings), "network",
                                                 skerry_json_int (needs->profile->network), NULL);

  if (has_project (self) && !plan_protection (self, plan, kept, error))
    return NULL;

  if (needs->profile->network == SKERRY_NETWORK_GUARDED && has_project (self))
    {
      g_autofree char *image = skerry_profile_image_dup_name (needs->profile);
      g_auto (GStrv) sources =
          kept != NULL ? skerry_json_dup_strv (kept, "sources") : ask_for_sources (self, image, cancellable, error);

      if (sources == NULL)
        return NULL;
      json_object_set_member (plan, "sources", skerry_json_strv ((const char *const *) sources));
    }
  return g_steal_pointer (&plan);
}

static JsonArray *
mounts_new (const SkerrySite *self, const SkerryProfileSnapshot *profile, JsonObject *plan, GError **error)
{
  if (!has_project (self))
    {
      JsonArray *mounts = json_array_new ();

      if (profile->persistent_path != NULL)
        json_array_add_object_element (mounts, skerry_mount_new ("volume", profile->persistent_volume,
                                                                 profile->persistent_path, FALSE));
      return mounts;
    }

  g_autoptr (SkerryDisk) disk = skerry_disk_new (self->docker);
  g_auto (GStrv) own = skerry_json_dup_strv (plan, "own");
  g_auto (GStrv) hidden = skerry_json_dup_strv (plan, "hidden");
  g_autoptr (GHashTable) covers = g_hash_table_new (g_str_hash, g_str_equal);
  SkerryProtection protection = {
    .id = self->id,
    .project = self->project,
    .hidden = covers,
    .own_folders = (const char *const *) own,
    .persistent_volume = profile->persistent_volume,
    .persistent_path = profile->persistent_path,
  };

  for (char **path = hidden; *path != NULL; path++)
    g_hash_table_insert (covers, *path, "");
  return skerry_mounts_new (&protection, disk, error);
}

static gboolean
ensure_volumes (const SkerrySite *self, JsonArray *mounts, const char *persistent_volume, GError **error)
{
  for (guint i = 0; i < json_array_get_length (mounts); i++)
    {
      JsonObject *mount = skerry_json_object_at (mounts, i);
      const char *source = skerry_json_get_string (mount, "Source");
      g_autoptr (JsonObject) labels = skerry_site_new_labels (self);

      /* It is the profile's, and no site's. */
      if (g_str_equal (source, persistent_volume))
        json_object_remove_member (labels, SKERRY_LABEL_COMMAND_PROJECT);
      if (g_str_equal (skerry_json_get_string (mount, "Type"), "volume") &&
          !skerry_part_ensure (self->docker, "volumes", source, labels, error))
        return FALSE;
    }
  return TRUE;
}

char *
skerry_site_create (const SkerrySite *self, const SkerryProfileSnapshot *profile, JsonObject *plan, GError **error)
{
  static const char *const environment[] = { "HOME=" SKERRY_SANDBOX_HOME,
                                             "NPM_CONFIG_PREFIX=" SKERRY_SANDBOX_HOME "/.local", NULL };
  const SkerryDockerInfo *engine = skerry_docker_get_info (self->docker);
  g_autoptr (JsonArray) mounts = mounts_new (self, profile, plan, error);
  g_autoptr (JsonObject) labels = skerry_site_new_labels (self);
  g_autofree char *network = profile->network == SKERRY_NETWORK_OPEN ? skerry_part_dup_name (self->id, NULL) : NULL;

  if (mounts == NULL || !ensure_volumes (self, mounts, profile->persistent_volume, error) ||
      !skerry_mounts_suit_engine (mounts, self->docker, self->id, error) ||
      (network != NULL && !skerry_part_ensure (self->docker, "networks", network, labels, error)))
    return NULL;

  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autofree char *plan_text = skerry_json_print (plan);
  SkerryLimits limits = { profile->memory, profile->cpus, SKERRY_DEFAULT_PROCESSES };
  g_autoptr (JsonObject) body = skerry_json_new ("Image", skerry_json_string (image), NULL);

  json_object_set_string_member (labels, SKERRY_LABEL_COMMAND_PLAN, plan_text);
  json_object_set_object_member (body, "Labels", json_object_ref (labels));
  json_object_set_member (body, "Entrypoint", skerry_json_strv ((const char *[]){ SKERRY_RELAY_PATH, NULL }));
  json_object_set_member (body, "Cmd", skerry_json_strv ((const char *[]){ "keep", NULL }));
  json_object_set_member (body, "Env", skerry_json_strv (environment));
  /* An image's own check would test a server that is not started. */
  json_object_set_object_member (body, "Healthcheck",
                                 skerry_json_new ("Test", skerry_json_strv ((const char *[]){ "NONE", NULL }), NULL));
  json_object_set_object_member (body, "HostConfig", skerry_hardening_new_host_config (engine, limits));
  skerry_hardening_set_workplace (body, engine, mounts, network, profile->network == SKERRY_NETWORK_GUARDED, NULL);
  return skerry_part_create_container (self->docker, self->name, body, error);
}
