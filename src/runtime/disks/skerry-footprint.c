#include "runtime/disks/skerry-footprint.h"

SkerryFootprint *
skerry_footprint_new (SkerryRuntime *runtime, SkerryGroup *group, GPtrArray *mounts, const char *project)
{
  SkerryFootprint *self = g_atomic_rc_box_new (SkerryFootprint);
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (guint i = 0; i < mounts->len; i++)
    {
      const SkerryMount *mount = mounts->pdata[i];

      if (mount->kind == SKERRY_MOUNT_PATH && !mount->read_only && g_path_is_absolute (mount->source))
        g_strv_builder_add (folders, mount->source);
    }
  if (g_path_is_absolute (project))
    g_strv_builder_add (folders, project);
  *self = (SkerryFootprint){ g_object_ref (runtime), skerry_group_ref (group), g_strv_builder_end (folders) };
  return self;
}

SkerryFootprint *
skerry_footprint_ref (SkerryFootprint *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  SkerryFootprint *self = data;

  g_object_unref (self->runtime);
  skerry_group_unref (self->group);
  g_strfreev (self->folders);
}

void
skerry_footprint_unref (SkerryFootprint *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
skerry_footprint_equal (const SkerryFootprint *a, const SkerryFootprint *b)
{
  gboolean equal = a->group->containers->len == b->group->containers->len;

  for (guint i = 0; equal && i < a->group->containers->len; i++)
    {
      const SkerryContainer *first = a->group->containers->pdata[i];
      const SkerryContainer *second = b->group->containers->pdata[i];

      equal = g_str_equal (first->id, second->id) && first->status == second->status;
    }
  return equal;
}
