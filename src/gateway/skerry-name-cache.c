#include "gateway/skerry-name-cache.h"

typedef struct
{
  GList *addresses;
  gint64 expiry;
} Entry;

struct _SkerryNameCache
{
  GHashTable *entries; /* From a name to its Entry. */
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_resolver_free_addresses (entry->addresses);
  g_free (entry);
}

SkerryNameCache *
skerry_name_cache_new (void)
{
  SkerryNameCache *self = g_new (SkerryNameCache, 1);

  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free);
  return self;
}

void
skerry_name_cache_free (SkerryNameCache *self)
{
  g_hash_table_unref (self->entries);
  g_free (self);
}

void
skerry_name_cache_put (SkerryNameCache *self, const char *name, GList *addresses, gint64 now)
{
  if (addresses == NULL)
    return;
  /* A sandbox can ask for any number of names. */
  if (g_hash_table_size (self->entries) >= SKERRY_NAME_CACHE_SIZE)
    g_hash_table_remove_all (self->entries);

  Entry *entry = g_new0 (Entry, 1);

  entry->expiry = now + SKERRY_NAME_CACHE_LIFETIME;
  for (GList *item = addresses; item != NULL; item = item->next)
    entry->addresses = g_list_append (entry->addresses, g_object_ref (item->data));
  g_hash_table_insert (self->entries, g_strdup (name), entry);
}

GList *
skerry_name_cache_get (SkerryNameCache *self, const char *name, gint64 now)
{
  const Entry *entry = g_hash_table_lookup (self->entries, name);

  return entry != NULL && now < entry->expiry ? entry->addresses : NULL;
}
