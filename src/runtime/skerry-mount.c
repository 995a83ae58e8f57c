#include "runtime/skerry-mount.h"

#include "base/skerry-json.h"

static void
mount_free (SkerryMount *self)
{
  g_free (self->source);
  g_free (self->target);
  g_free (self);
}

GPtrArray *
skerry_mounts_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) mount_free);
}

void
skerry_mounts_add (GPtrArray *mounts, SkerryMountKind kind, const char *source, const char *target, gboolean read_only)
{
  SkerryMount *mount = g_new (SkerryMount, 1);

  *mount = (SkerryMount){ kind, g_strdup (source), g_strdup (target), read_only != FALSE };
  g_ptr_array_add (mounts, mount);
}

void
skerry_mounts_add_all (GPtrArray *mounts, GPtrArray *others)
{
  for (guint i = 0; i < others->len; i++)
    {
      const SkerryMount *mount = others->pdata[i];

      skerry_mounts_add (mounts, mount->kind, mount->source, mount->target, mount->read_only);
    }
}

static gboolean
mount_equal (const SkerryMount *a, const SkerryMount *b)
{
  return a->kind == b->kind && a->read_only == b->read_only && g_str_equal (a->source, b->source) &&
         g_str_equal (a->target, b->target);
}

gboolean
skerry_mounts_equal (GPtrArray *a, GPtrArray *b)
{
  if (a->len != b->len)
    return FALSE;
  for (guint i = 0; i < a->len; i++)
    if (!mount_equal (a->pdata[i], b->pdata[i]))
      return FALSE;
  return TRUE;
}

gboolean
skerry_mounts_have_path (GPtrArray *mounts)
{
  for (guint i = 0; i < mounts->len; i++)
    if (((SkerryMount *) mounts->pdata[i])->kind == SKERRY_MOUNT_PATH)
      return TRUE;
  return FALSE;
}

JsonArray *
skerry_mounts_to_json (GPtrArray *mounts)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < mounts->len; i++)
    {
      const SkerryMount *mount = mounts->pdata[i];
      JsonObject *entry = json_object_new ();

      json_object_set_string_member (entry, "Type", mount->kind == SKERRY_MOUNT_VOLUME ? "volume" : "bind");
      json_object_set_string_member (entry, "Source", mount->source);
      json_object_set_string_member (entry, "Target", mount->target);
      json_object_set_boolean_member (entry, "ReadOnly", mount->read_only);
      json_array_add_object_element (list, entry);
    }
  return list;
}

GPtrArray *
skerry_mounts_from_json (JsonArray *list)
{
  GPtrArray *mounts = skerry_mounts_new ();

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *entry = skerry_json_object_at (list, i);
      gboolean is_volume = g_strcmp0 (skerry_json_get_string (entry, "Type"), "volume") == 0;

      skerry_mounts_add (mounts, is_volume ? SKERRY_MOUNT_VOLUME : SKERRY_MOUNT_PATH,
                         skerry_json_get_string (entry, "Source") ?: "", skerry_json_get_string (entry, "Target") ?: "",
                         skerry_json_get_boolean (entry, "ReadOnly", FALSE));
    }
  return mounts;
}
