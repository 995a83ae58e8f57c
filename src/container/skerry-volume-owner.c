#include "container/skerry-volume-owner.h"

#include "base/skerry-paths.h"
#include "container/skerry-helper.h"
#include "link/skerry-link.h"

#define VOLUMES "/skerry-volumes"
#define SECONDS (30 * 60)

/* Each volume is at its place below VOLUMES, as are the mount points in @arguments. */
static gboolean
run_helper (SkerryRuntime *runtime, const char *image, GPtrArray *mounts, GStrvBuilder *arguments,
            GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) argv = g_strv_builder_end (arguments);
  SkerryHelper helper = { image, (const char *const *) argv, SECONDS, .mounts = mounts };

  return mounts->len == 0 || skerry_helper_run (&helper, runtime, cancellable, error);
}

static GStrvBuilder *
command_new (const char *user)
{
  GStrvBuilder *command = g_strv_builder_new ();

  g_strv_builder_add_many (command, SKERRY_RELAY_PATH, "own", user, VOLUMES, NULL);
  return command;
}

gboolean
skerry_volume_owner_prepare (SkerryRuntime *runtime, const SkerryGroupSpec *spec, GCancellable *cancellable,
                             GError **error)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (runtime);
  gboolean is_needed = info->rootless || (info->uid != 0 && !(info->features & SKERRY_RUNTIME_OWNS_VOLUMES));
  g_autoptr (GStrvBuilder) command = command_new (spec->main->user);
  g_autoptr (GPtrArray) volumes = skerry_mounts_new ();

  for (guint i = 0; i < spec->main->mounts->len; i++)
    {
      const SkerryMount *mount = spec->main->mounts->pdata[i];
      g_autofree char *place = g_strconcat (VOLUMES, mount->target, NULL);

      if (mount->kind == SKERRY_MOUNT_VOLUME && skerry_group_owns_volume (spec->key->id, mount->source))
        skerry_mounts_add (volumes, SKERRY_MOUNT_VOLUME, mount->source, place, FALSE);
      else if (g_str_has_prefix (mount->target, SKERRY_WORKSPACE "/"))
        {
          g_strv_builder_add (command, place);
          is_needed |= info->uid != 0;
        }
    }
  return !is_needed || run_helper (runtime, spec->main->image, volumes, command, cancellable, error);
}

gboolean
skerry_volume_owner_restore (SkerryRuntime *runtime, const SkerryGroup *group, const char *kept, GError **error)
{
  const SkerryContainer *current = skerry_group_find (group, kept, NULL);
  const SkerryContainer *newest = skerry_group_find (group, NULL, NULL);

  if (current == NULL || !skerry_group_has_leftovers (group, kept) || !skerry_runtime_get_info (runtime)->rootless)
    return TRUE;

  g_autofree char *user =
      skerry_user_to_string (skerry_container_get_user (current, skerry_runtime_get_info (runtime)));
  g_autoptr (GStrvBuilder) command = command_new (user);
  g_autoptr (GPtrArray) volumes = skerry_mounts_new ();

  for (guint i = 0; i < group->containers->len && volumes->len == 0; i++)
    {
      const SkerryContainer *other = group->containers->pdata[i];

      if (other->user == NULL || other->created < current->created || g_str_equal (other->user, user))
        continue;
      for (char **name = other->volumes; *name != NULL; name++)
        {
          g_autofree char *place = g_strdup_printf (VOLUMES "/%u", volumes->len);

          if (skerry_group_owns_volume (group->key->id, *name))
            skerry_mounts_add (volumes, SKERRY_MOUNT_VOLUME, *name, place, FALSE);
        }
    }
  return run_helper (runtime, newest->image, volumes, command, NULL, error);
}
