#include "runtime/skerry-group.h"

static void
container_free (SkerryContainer *self)
{
  g_free (self->id);
  g_free (self->name);
  g_free (self->image);
  g_free (self->generation);
  g_free (self->service);
  g_free (self->owner);
  g_free (self->project);
  g_free (self->record);
  g_free (self->user);
  g_strfreev (self->volumes);
  g_free (self);
}

SkerryGroup *
skerry_group_new (SkerryGroupKey *key)
{
  SkerryGroup *self = g_atomic_rc_box_new0 (SkerryGroup);

  self->key = skerry_group_key_ref (key);
  self->containers = g_ptr_array_new_with_free_func ((GDestroyNotify) container_free);
  return self;
}

SkerryGroup *
skerry_group_ref (SkerryGroup *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
group_clear (gpointer data)
{
  SkerryGroup *self = data;

  skerry_group_key_unref (self->key);
  g_ptr_array_unref (self->containers);
}

void
skerry_group_unref (SkerryGroup *self)
{
  g_atomic_rc_box_release_full (self, group_clear);
}

void
skerry_group_add (SkerryGroup *self, const SkerryContainer *container)
{
  SkerryContainer *copy = g_memdup2 (container, sizeof *container);

  copy->id = g_strdup (container->id ?: "");
  copy->name = g_strdup (container->name ?: "");
  copy->image = g_strdup (container->image ?: "");
  copy->generation = g_strdup (container->generation ?: "");
  copy->service = g_strdup (container->service);
  copy->owner = g_strdup (container->owner);
  copy->project = g_strdup (container->project);
  copy->record = g_strdup (container->record);
  copy->user = g_strdup (container->user);
  copy->volumes = g_strdupv (container->volumes);
  g_ptr_array_add (self->containers, copy);
}

const SkerryContainer *
skerry_group_find (const SkerryGroup *self, const char *generation, const char *service)
{
  const SkerryContainer *newest = NULL;

  for (guint i = 0; self != NULL && i < self->containers->len; i++)
    {
      const SkerryContainer *container = self->containers->pdata[i];

      if ((generation == NULL || g_str_equal (container->generation, generation)) &&
          g_strcmp0 (container->service, service) == 0 && (newest == NULL || container->created > newest->created))
        newest = container;
    }
  return newest;
}

gboolean
skerry_group_has_leftovers (const SkerryGroup *self, const char *generation)
{
  for (guint i = 0; self != NULL && i < self->containers->len; i++)
    if (!g_str_equal (((SkerryContainer *) self->containers->pdata[i])->generation, generation))
      return TRUE;
  return FALSE;
}

GHashTable *
skerry_group_table_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) skerry_group_unref);
}

SkerryGroup *
skerry_group_table_ensure (GHashTable *groups, SkerryGroupKey *key)
{
  SkerryGroup *group = g_hash_table_lookup (groups, key->id);

  if (group == NULL)
    {
      group = skerry_group_new (key);
      g_hash_table_insert (groups, key->id, group);
    }
  return group;
}

SkerryUser
skerry_container_get_user (const SkerryContainer *self, const SkerryRuntimeInfo *info)
{
  return self->user != NULL ? skerry_user_from_string (self->user) : (SkerryUser){ info->uid, info->gid };
}

gboolean
skerry_container_is_up (const SkerryContainer *self)
{
  return self != NULL && (self->status == SKERRY_STATUS_RUNNING || self->status == SKERRY_STATUS_PAUSED ||
                          self->status == SKERRY_STATUS_RESTARTING);
}

gboolean
skerry_container_is_usable (const SkerryContainer *self)
{
  return self != NULL && self->status != SKERRY_STATUS_DEAD && self->status != SKERRY_STATUS_REMOVING;
}
