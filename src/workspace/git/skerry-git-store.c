#include "config.h"

#include "workspace/git/skerry-git-store.h"

#include <glib/gi18n.h>
#include <sys/mman.h>

#include "base/skerry-error.h"

#define MAX_TRUSTED_SIZE ((gsize) G_MAXINT - 1024 * 1024)
/* git makes no chain of more than 4095 deltas. */
#define MAX_CHAIN 4096
/* What may be unpacked from a sandbox between two refreshes. A few bytes of deltas can describe terabytes. */
#define UNTRUSTED_BUDGET (G_GUINT64_CONSTANT (16) * 1024 * 1024 * 1024)
/* What a read takes from that at least, so that there is also an end to reading small objects again and again. */
#define MIN_READ_COST ((guint64) 512)
/* Each takes two mappings, and the whole program fails when it has used up the kernel's 65,530. */
#define MAX_UNTRUSTED_PACKS 10000
#define N_CACHE_SLOTS 32768
#define MAX_CACHE_SIZE ((gsize) 96 * 1024 * 1024)
/* After so many loose objects were fetched one by one, all the small ones are fetched at once. */
#define MISSES_BEFORE_PREFETCH 48
#define MAX_PREFETCHED_FILE ((gsize) 64 * 1024)
#define MAX_PREFETCHED ((gsize) 64 * 1024 * 1024)

typedef struct
{
  SkerryGitPack public;
  guint64 size;
  guint64 index_stamp;
  GBytes *index;
  GBytes *data; /* NULL until it is needed. */
} Pack;

typedef struct
{
  const SkerryGitFolder *folder;
  guint64 size;
  GBytes *file; /* NULL unless it was prefetched. */
} Loose;

typedef struct
{
  const Pack *pack;
  guint64 offset;
  SkerryGitType type;
  GBytes *content;
} Object;

struct _SkerryGitStore
{
  gsize id_size;
  gboolean is_trusted;
  GCancellable *cancellable;

  SkerryGitStore *preferred; /* Or NULL. */
  GPtrArray *folders;
  GPtrArray *packs; /* The largest first. */
  GHashTable *loose;
  GHashTable *invented;
  guint64 weight;
  guint64 budget;
  guint n_misses;

  Object *cache; /* What deltas were last made from. */
  gsize cache_size;
  guint next_victim;
};

static guint
hash_id (gconstpointer id)
{
  guint hash = 0;

  for (gsize i = 0; i < SKERRY_GIT_SHA256_SIZE; i += 4)
    hash = hash * 31 + skerry_git_get_number (((const SkerryGitId *) id)->bytes + i);
  return hash;
}

static gboolean
ids_are_equal (gconstpointer a, gconstpointer b)
{
  return skerry_git_id_equal (a, b);
}

static void
pack_free (gpointer data)
{
  Pack *pack = data;

  if (pack == NULL)
    return;
  g_free (pack->public.name);
  g_clear_pointer (&pack->index, g_bytes_unref);
  g_clear_pointer (&pack->data, g_bytes_unref);
  g_free (pack);
}

static void
loose_free (gpointer data)
{
  g_clear_pointer (&((Loose *) data)->file, g_bytes_unref);
  g_free (data);
}

static void
object_free (gpointer data)
{
  g_bytes_unref (((Object *) data)->content);
  g_free (data);
}

SkerryGitStore *
skerry_git_store_new (gsize id_size, gboolean is_trusted, GCancellable *cancellable)
{
  SkerryGitStore *self = g_new (SkerryGitStore, 1);

  *self = (SkerryGitStore){ id_size, is_trusted, cancellable, NULL, g_ptr_array_new () };
  self->packs = g_ptr_array_new_with_free_func (pack_free);
  self->loose = g_hash_table_new_full (hash_id, ids_are_equal, g_free, loose_free);
  self->invented = g_hash_table_new_full (hash_id, ids_are_equal, g_free, object_free);
  return self;
}

static void
empty_slot (SkerryGitStore *self, Object *slot)
{
  self->cache_size -= slot->content != NULL ? g_bytes_get_size (slot->content) : 0;
  g_clear_pointer (&slot->content, g_bytes_unref);
}

static void
drop_cache (SkerryGitStore *self)
{
  for (guint i = 0; self->cache != NULL && i < N_CACHE_SLOTS; i++)
    empty_slot (self, &self->cache[i]);
  g_clear_pointer (&self->cache, g_free);
}

void
skerry_git_store_free (SkerryGitStore *self)
{
  drop_cache (self);
  g_ptr_array_unref (self->packs);
  g_ptr_array_unref (self->folders);
  g_hash_table_unref (self->loose);
  g_hash_table_unref (self->invented);
  g_free (self);
}

gsize
skerry_git_store_get_id_size (SkerryGitStore *self)
{
  return self->id_size;
}

gboolean
skerry_git_store_is_trusted (SkerryGitStore *self)
{
  return self->is_trusted;
}

void
skerry_git_store_prefer (SkerryGitStore *self, SkerryGitStore *trusted)
{
  self->preferred = trusted;
}

const SkerryGitFolder *
skerry_git_store_get_folder (SkerryGitStore *self)
{
  return self->folders->pdata[0];
}

guint64
skerry_git_store_get_weight (SkerryGitStore *self)
{
  return self->weight;
}

static void
release_pages (GBytes *mapping)
{
  if (mapping != NULL && g_bytes_get_size (mapping) > 0)
    madvise ((void *) g_bytes_get_data (mapping, NULL), g_bytes_get_size (mapping), MADV_DONTNEED);
}

void
skerry_git_store_rest (SkerryGitStore *self)
{
  self->preferred = NULL;
  drop_cache (self);
  g_hash_table_remove_all (self->loose);
  g_hash_table_remove_all (self->invented);
  for (guint i = self->packs->len; i-- > 0;)
    {
      Pack *pack = self->packs->pdata[i];

      release_pages (pack->index);
      release_pages (pack->data);
      /* A mapping would keep the user's disk from being unmounted. */
      if (pack->public.folder->local != NULL)
        g_ptr_array_remove_index (self->packs, i);
    }
}

static Pack *
take_known_pack (GPtrArray *known, const char *name, guint64 size, guint64 index_stamp)
{
  for (guint i = 0; i < known->len; i++)
    {
      Pack *pack = known->pdata[i];

      if (pack->size == size && pack->index_stamp == index_stamp && g_str_equal (pack->public.name, name))
        return g_ptr_array_steal_index_fast (known, i);
    }
  return NULL;
}

static gboolean
is_cut_short (const Pack *pack)
{
  const SkerryGitPackIndex *index = &pack->public.index;

  for (guint32 i = 0; i < index->count; i++)
    if (skerry_git_pack_index_get_offset (index, i) >= pack->size - MIN (pack->size, index->id_size))
      return TRUE;
  return FALSE;
}

/* A pack without a whole index is passed over, as git does. */
static gboolean
add_pack (SkerryGitStore *self, const SkerryGitFolder *folder, GHashTable *files, const char *file, GPtrArray *known,
          GError **error)
{
  g_autofree char *name = g_strndup (file, strlen (file) - strlen (".pack"));
  g_autofree char *index_name = g_strconcat (name, ".idx", NULL);
  const SkerryFileState *data = g_hash_table_lookup (files, file);
  const SkerryFileState *index = g_hash_table_lookup (files, index_name);

  if (index == NULL)
    return TRUE;
  if (!self->is_trusted && self->packs->len == MAX_UNTRUSTED_PACKS)
    return skerry_git_folder_check (folder, "pack", EMFILE, error);

  Pack *pack = take_known_pack (known, name, data->size, index->stamp);
  gboolean is_new = pack == NULL;

  if (is_new)
    {
      pack = g_new (Pack, 1);
      *pack = (Pack){ { folder, g_strdup (name) }, data->size, index->stamp };
      pack->index = skerry_git_folder_map (folder, index_name, error);
    }

  gboolean was_read = pack->index != NULL;

  pack->public.folder = folder;
  if (!was_read || !skerry_git_pack_index_init (&pack->public.index, pack->index, self->id_size))
    pack_free (pack);
  else if (is_new && !self->is_trusted && is_cut_short (pack))
    {
      /* git would keep trying it, although the objects come again in another. */
      skerry_git_folder_write (folder, index_name, index->stamp, NULL, NULL);
      skerry_git_folder_write (folder, file, data->stamp, NULL, NULL);
      pack_free (pack);
    }
  else
    {
      g_ptr_array_add (self->packs, pack);
      self->weight += pack->size;
    }
  return was_read;
}

static void
add_loose (SkerryGitStore *self, const SkerryGitFolder *folder, const char *file, const SkerryFileState *state)
{
  if (strlen (file) != 2 * self->id_size + 1 || file[2] != '/' || state->size == 0)
    return;

  g_autofree char *hex = g_strdup_printf ("%.2s%s", file, file + 3);
  SkerryGitId id = skerry_git_id_parse (hex, -1);
  Loose loose = { folder, state->size };

  self->weight += state->size;
  if (id.size != 0)
    g_hash_table_insert (self->loose, g_memdup2 (&id, sizeof id), g_memdup2 (&loose, sizeof loose));
}

static int
compare_packs (gconstpointer a, gconstpointer b)
{
  guint32 first = (*(Pack *const *) a)->public.index.count;
  guint32 second = (*(Pack *const *) b)->public.index.count;

  return (first < second) - (first > second);
}

gboolean
skerry_git_store_refresh (SkerryGitStore *self, GPtrArray *folders, GError **error)
{
  g_autoptr (GPtrArray) known = self->packs;
  G_GNUC_UNUSED g_autoptr (GPtrArray) former_folders = self->folders;

  drop_cache (self);
  g_hash_table_remove_all (self->loose);
  self->folders = g_ptr_array_ref (folders);
  self->packs = g_ptr_array_new_with_free_func (pack_free);
  self->weight = self->n_misses = 0;
  self->budget = self->is_trusted ? G_MAXUINT64 : UNTRUSTED_BUDGET;
  for (guint i = 0; i < folders->len; i++)
    {
      g_autoptr (GHashTable) files = skerry_git_folder_list (folders->pdata[i], "", error);
      GHashTableIter iter;
      gpointer file;
      gpointer state;

      if (files == NULL)
        return FALSE;
      for (g_hash_table_iter_init (&iter, files); g_hash_table_iter_next (&iter, &file, &state);)
        if (!g_str_has_prefix (file, "pack/") || !g_str_has_suffix (file, ".pack") || strstr (file, "/.") != NULL)
          add_loose (self, folders->pdata[i], file, state);
        else if (!add_pack (self, folders->pdata[i], files, file, known, error))
          return FALSE;
    }
  g_ptr_array_sort (self->packs, compare_packs);
  return TRUE;
}

gboolean
skerry_git_store_refresh_again (SkerryGitStore *self, GError **error)
{
  return skerry_git_store_refresh (self, self->folders, error);
}

SkerryGitPack *
skerry_git_store_find_pack (SkerryGitStore *self, const SkerryGitId *id, guint32 *position)
{
  for (guint i = 0; i < self->packs->len; i++)
    {
      Pack *pack = self->packs->pdata[i];

      if (skerry_git_pack_index_find (&pack->public.index, id, position))
        return &pack->public;
    }
  return NULL;
}

const SkerryGitFolder *
skerry_git_store_find_loose (SkerryGitStore *self, const SkerryGitId *id, guint64 *size)
{
  const Loose *loose = g_hash_table_lookup (self->loose, id);

  *size = loose != NULL ? loose->size : 0;
  return loose != NULL ? loose->folder : NULL;
}

gboolean
skerry_git_store_contains (SkerryGitStore *self, const SkerryGitId *id)
{
  guint32 position;

  return skerry_git_store_find_pack (self, id, &position) != NULL || g_hash_table_contains (self->loose, id) ||
         g_hash_table_contains (self->invented, id);
}

GBytes *
skerry_git_pack_get_data (SkerryGitPack *public, GError **error)
{
  Pack *pack = (Pack *) public;

  if (pack->data == NULL)
    {
      g_autofree char *file = g_strconcat (public->name, ".pack", NULL);

      pack->data = skerry_git_folder_map (public->folder, file, error);
    }
  return pack->data;
}

char *
skerry_git_dup_loose_name (const SkerryGitId *id)
{
  SkerryGitHex hex = skerry_git_id_print (id);

  return g_strdup_printf ("%.2s/%s", hex.text, hex.text + 2);
}

SkerryGitId
skerry_git_store_invent (SkerryGitStore *self, SkerryGitType type, GBytes *content)
{
  SkerryGitId id = skerry_git_id_compute (self->id_size, type, content);
  Object object = { .type = type, .content = g_bytes_ref (content) };

  g_hash_table_insert (self->invented, g_memdup2 (&id, sizeof id), g_memdup2 (&object, sizeof object));
  return id;
}

static void
prefetched_cb (guint position, int status, const SkerryFileState *state, GBytes *content, gpointer files)
{
  if (content != NULL)
    ((Loose *) ((GPtrArray *) files)->pdata[position])->file = g_bytes_ref (content);
}

static void
prefetch (SkerryGitStore *self, const SkerryGitFolder *folder)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer id;
  Loose *loose;
  gsize size = 0;

  g_hash_table_iter_init (&iter, self->loose);
  while (size < MAX_PREFETCHED && g_hash_table_iter_next (&iter, &id, (gpointer *) &loose))
    if (loose->folder == folder && loose->size <= MAX_PREFETCHED_FILE)
      {
        g_ptr_array_add (names, skerry_git_dup_loose_name (id));
        g_ptr_array_add (files, loose);
        size += loose->size;
      }
  skerry_git_folder_read_many (folder, names, MAX_PREFETCHED_FILE, 0, prefetched_cb, files);
}

static gsize
get_limit (SkerryGitStore *self)
{
  return MIN (self->budget, self->is_trusted ? MAX_TRUSTED_SIZE : SKERRY_GIT_MAX_UNTRUSTED_SIZE);
}

static GBytes *
fetch_loose (SkerryGitStore *self, const SkerryGitId *id, Loose *loose, GError **error)
{
  g_autofree char *name = skerry_git_dup_loose_name (id);
  GBytes *file = NULL;

  if (++self->n_misses == MISSES_BEFORE_PREFETCH)
    prefetch (self, loose->folder);
  if (loose->file != NULL)
    return g_bytes_ref (loose->file);
  if (skerry_git_folder_read (loose->folder, name, get_limit (self), &file, NULL, error) && file == NULL)
    skerry_git_folder_check (loose->folder, name, ESTALE, error);
  return file;
}

static Object *
get_slot (SkerryGitStore *self, const Pack *pack, guint64 offset)
{
  if (self->cache == NULL)
    self->cache = g_new0 (Object, N_CACHE_SLOTS);
  return &self->cache[((offset + pack->size) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 40) % N_CACHE_SLOTS];
}

static void
remember (SkerryGitStore *self, const Object *object)
{
  Object *slot = get_slot (self, object->pack, object->offset);

  if (g_bytes_get_size (object->content) > MAX_CACHE_SIZE / 8)
    return;
  empty_slot (self, slot);
  while (self->cache_size > MAX_CACHE_SIZE)
    empty_slot (self, &self->cache[self->next_victim++ % N_CACHE_SLOTS]);
  *slot = *object;
  self->cache_size += g_bytes_get_size (g_bytes_ref (object->content));
}

typedef struct
{
  guint64 offset;
  SkerryGitPackEntry entry;
} Link;

/* Follows deltas down to a whole object, or to one in the cache, and gives that one's type. @cached becomes the
 * latter's content. */
static SkerryGitType
follow_chain (SkerryGitStore *self, const Pack *pack, guint32 position, GArray *chain, GBytes **cached)
{
  Link link = { skerry_git_pack_index_get_offset (&pack->public.index, position) };

  while (chain->len <= MAX_CHAIN)
    {
      const Object *slot = get_slot (self, pack, link.offset);

      if (slot->content != NULL && slot->pack == pack && slot->offset == link.offset)
        {
          *cached = g_bytes_ref (slot->content);
          return slot->type;
        }
      if (!skerry_git_pack_entry_parse (pack->data, link.offset, self->id_size, &link.entry))
        break;
      g_array_append_val (chain, link);
      if (link.entry.kind <= SKERRY_GIT_TAG)
        return link.entry.kind;
      if (link.entry.kind == SKERRY_GIT_OFFSET_DELTA)
        link.offset = link.entry.base_offset;
      else if (skerry_git_pack_index_find (&pack->public.index, &link.entry.base_id, &position))
        link.offset = skerry_git_pack_index_get_offset (&pack->public.index, position);
      else
        break;
    }
  return SKERRY_GIT_NONE;
}

static GBytes *
spend (SkerryGitStore *self, GBytes *content)
{
  self->budget -= content != NULL ? MIN (self->budget, g_bytes_get_size (content)) : 0;
  return content;
}

static GBytes *
unpack (SkerryGitStore *self, const Pack *pack, guint32 position, SkerryGitType *type)
{
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (Link));
  g_autoptr (GBytes) content = NULL;

  *type = follow_chain (self, pack, position, chain, &content);
  if (chain->len == 0)
    spend (self, content);
  for (guint i = chain->len; i-- > 0 && *type != SKERRY_GIT_NONE;)
    {
      const Link *link = &g_array_index (chain, Link, i);
      g_autoptr (GBytes) base = g_steal_pointer (&content);
      g_autoptr (GBytes) data = link->entry.size <= get_limit (self)
                                    ? spend (self, skerry_git_pack_entry_inflate (pack->data, &link->entry))
                                    : NULL;

      if (data != NULL && base != NULL)
        content = spend (self, skerry_git_delta_apply (base, data, get_limit (self)));
      else
        content = g_steal_pointer (&data);
      if (content == NULL)
        return NULL;
      remember (self, &(Object){ pack, link->offset, *type, content });
    }
  return g_steal_pointer (&content);
}

static void
fail_to_read (SkerryGitStore *self, const SkerryGitId *id, GError **error)
{
  SkerryGitHex hex = skerry_git_id_print (id);
  g_autofree char *limit = g_format_size_full (get_limit (self), G_FORMAT_SIZE_IEC_UNITS);

  if (!skerry_git_store_contains (self, id))
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The object %s is missing."), hex.text);
  else
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The object %s is damaged, or larger than %s."), hex.text, limit);
}

static SkerryGitStore *
choose (SkerryGitStore *self, const SkerryGitId *id)
{
  return self->preferred != NULL && skerry_git_store_contains (self->preferred, id) ? self->preferred : self;
}

GBytes *
skerry_git_store_read (SkerryGitStore *store, const SkerryGitId *id, SkerryGitType type, GError **error)
{
  SkerryGitStore *self = choose (store, id);
  const Object *invented = g_hash_table_lookup (self->invented, id);
  Loose *loose = g_hash_table_lookup (self->loose, id);
  guint32 position;
  SkerryGitPack *pack = skerry_git_store_find_pack (self, id, &position);
  SkerryGitType found = SKERRY_GIT_NONE;
  g_autoptr (GBytes) content = NULL;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;
  if (invented != NULL && invented->type == type)
    return g_bytes_ref (invented->content);
  if (self->budget < MIN_READ_COST)
    {
      fail_to_read (self, id, error);
      return NULL;
    }
  self->budget -= MIN_READ_COST;
  if (pack != NULL)
    {
      if (skerry_git_pack_get_data (pack, error) == NULL)
        return NULL;
      content = unpack (self, (Pack *) pack, position, &found);
    }
  else if (loose != NULL)
    {
      g_autoptr (GBytes) file = fetch_loose (self, id, loose, error);

      if (file == NULL)
        return NULL;
      content = spend (self, skerry_git_loose_parse (file, get_limit (self), &found));
    }

  SkerryGitId computed = content != NULL && !self->is_trusted ? skerry_git_id_compute (id->size, found, content) : *id;

  if (content != NULL && found == type && skerry_git_id_equal (&computed, id))
    return g_steal_pointer (&content);
  fail_to_read (self, id, error);
  return NULL;
}

SkerryGitType
skerry_git_store_read_type (SkerryGitStore *store, const SkerryGitId *id, GError **error)
{
  SkerryGitStore *self = choose (store, id);
  const Object *invented = g_hash_table_lookup (self->invented, id);
  Loose *loose = g_hash_table_lookup (self->loose, id);
  guint32 position;
  SkerryGitPack *pack = skerry_git_store_find_pack (self, id, &position);
  SkerryGitType type = SKERRY_GIT_NONE;
  g_autoptr (GBytes) bytes = NULL;

  if (invented != NULL)
    return invented->type;
  if (pack != NULL)
    {
      g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (Link));

      if (skerry_git_pack_get_data (pack, error) == NULL)
        return SKERRY_GIT_NONE;
      type = follow_chain (self, (Pack *) pack, position, chain, &bytes);
    }
  else if (loose != NULL)
    {
      guint64 size;

      if ((bytes = fetch_loose (self, id, loose, error)) == NULL)
        return SKERRY_GIT_NONE;
      type = skerry_git_loose_parse_header (bytes, &size);
    }
  if (type == SKERRY_GIT_NONE)
    fail_to_read (self, id, error);
  return type;
}
