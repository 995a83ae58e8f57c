#include "config.h"

#include "workspace/git/skerry-git-transfer.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/skerry-error.h"

/* Fewer objects than this get a file each, as with git's own fetch. */
#define MIN_PACKED 100
/* A loose object of this size is quicker to copy than to unpack and pack. */
#define LARGE_LOOSE_SIZE ((guint64) 1024 * 1024)
#define MAX_UNTRUSTED_PACK (G_GUINT64_CONSTANT (2) * 1024 * 1024 * 1024)

/* An object of a pack that is read. */
typedef struct
{
  guint64 offset;
  guint32 position;
  gboolean is_taken;
} Place;

typedef struct
{
  SkerryGitPack *pack;
  GArray *positions; /* In its index, of the objects that are taken from it. */
} Source;

typedef struct
{
  SkerryGitStore *from;
  const SkerryGitFolder *target;
  SkerryGitIdSet *wanted;
  gboolean are_promised;
  guint n_unanswered;

  GPtrArray *sources;
  GArray *others; /* The IDs of what is not copied as it is stored. */

  /* The pack that is being written. */
  GChecksum *checksum;
  GArray *rows;
  guint64 size;
} Transfer;

static void
source_free (gpointer data)
{
  g_array_unref (((Source *) data)->positions);
  g_free (data);
}

static SkerryFileState
describe_file (Transfer *self)
{
  SkerryFileFlags durable = skerry_git_store_is_trusted (self->from) ? 0 : SKERRY_FILE_DURABLE;

  return (SkerryFileState){ S_IFREG | 0444, SKERRY_FILE_MAKE_PARENTS | durable };
}

static gboolean
take_answers (Transfer *self, guint leave, GError **error)
{
  int status = 0;

  if (self->n_unanswered <= leave)
    return TRUE;
  for (; self->n_unanswered > 0; self->n_unanswered--)
    {
      int answer = skerry_endpoint_receive (self->target->end, NULL);

      status = status ?: answer;
    }
  return skerry_git_folder_check (self->target, "", status, error);
}

static void
begin_file (Transfer *self, const char *name, const char *suffix)
{
  g_autofree char *path = g_strconcat (self->target->path, *self->target->path ? "/" : "", name, suffix, NULL);
  SkerryFileState state = describe_file (self);

  skerry_endpoint_send (self->target->end, SKERRY_SYNC_PUT, path, SKERRY_STAMP_ANY, &state);
  self->n_unanswered++;
}

static gboolean
send_file (Transfer *self, const char *name, const char *suffix, const void *data, gsize size, GError **error)
{
  begin_file (self, name, suffix);
  skerry_endpoint_send_piece (self->target->end, data, size);
  skerry_endpoint_send_end (self->target->end, 0);
  return take_answers (self, SKERRY_ENDPOINT_WINDOW - 1, error);
}

/* git takes no notice of a pack until it has an index. */
static gboolean
finish_pack (Transfer *self, const char *name, const void *index, gsize size, GError **error)
{
  if (self->are_promised && !send_file (self, name, ".promisor", "", 0, error))
    return FALSE;
  return take_answers (self, 0, error) && send_file (self, name, ".idx", index, size, error);
}

static gboolean
copy_pack (Transfer *self, SkerryGitPack *pack, GError **error)
{
  GBytes *data = skerry_git_pack_get_data (pack, error);

  return data != NULL &&
         send_file (self, pack->name, ".pack", g_bytes_get_data (data, NULL), g_bytes_get_size (data), error) &&
         finish_pack (self, pack->name, pack->index.data, pack->index.size, error);
}

static gboolean
copy_loose (Transfer *self, const SkerryGitFolder *folder, const SkerryGitId *id, GError **error)
{
  g_autofree char *name = skerry_git_dup_loose_name (id);
  g_autofree char *source = skerry_git_join (folder->path, name);
  g_autofree char *target = skerry_git_join (self->target->path, name);
  SkerryFileState state = describe_file (self);

  skerry_endpoint_send_from (self->target->end, target, SKERRY_STAMP_ANY, &state, folder->end, source,
                             SKERRY_STAMP_ANY);
  self->n_unanswered++;
  return take_answers (self, SKERRY_ENDPOINT_WINDOW - 1, error);
}

static gboolean
write_loose (Transfer *self, const SkerryGitId *id, SkerryGitType type, GError **error)
{
  g_autofree char *name = skerry_git_dup_loose_name (id);
  g_autoptr (GBytes) content = skerry_git_store_read (self->from, id, type, error);
  g_autoptr (GBytes) file = content != NULL ? skerry_git_loose_print (type, content) : NULL;

  return file != NULL && send_file (self, name, "", g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
}

static void
add_to_source (Transfer *self, SkerryGitPack *pack, guint32 position)
{
  Source *source = NULL;

  for (guint i = 0; i < self->sources->len && source == NULL; i++)
    if (((Source *) self->sources->pdata[i])->pack == pack)
      source = self->sources->pdata[i];
  if (source == NULL)
    {
      source = g_new (Source, 1);
      *source = (Source){ pack, g_array_new (FALSE, FALSE, sizeof (guint32)) };
      g_ptr_array_add (self->sources, source);
    }
  g_array_append_val (source->positions, position);
}

/* Sends what goes as a file of its own, and notes where the rest comes from. */
static gboolean
sort_out (Transfer *self, GError **error)
{
  gboolean is_trusted = skerry_git_store_is_trusted (self->from);
  gboolean may_be_loose = is_trusted && !self->are_promised;
  gboolean are_few = skerry_git_id_set_count (self->wanted) < MIN_PACKED;

  for (guint i = 0; i < skerry_git_id_set_count (self->wanted); i++)
    {
      guint8 type;
      guint32 position;
      guint64 size = 0;
      const SkerryGitId *id = skerry_git_id_set_get (self->wanted, i, &type);
      SkerryGitPack *pack = is_trusted ? skerry_git_store_find_pack (self->from, id, &position) : NULL;
      const SkerryGitFolder *folder = pack == NULL ? skerry_git_store_find_loose (self->from, id, &size) : NULL;
      gboolean was_sent = TRUE;

      if (is_trusted && folder != NULL && type == SKERRY_GIT_BLOB && size >= LARGE_LOOSE_SIZE)
        was_sent = copy_loose (self, folder, id, error);
      else if (may_be_loose && are_few && (pack == NULL || type != SKERRY_GIT_BLOB))
        was_sent = write_loose (self, id, type, error);
      else if (pack != NULL)
        add_to_source (self, pack, position);
      else
        g_array_append_vals (self->others, id, 1);
      if (!was_sent)
        return FALSE;
    }
  return TRUE;
}

static void
append (Transfer *self, const guint8 *data, gsize size)
{
  g_checksum_update (self->checksum, data, (gssize) size);
  skerry_endpoint_send_piece (self->target->end, data, size);
  self->size += size;
}

static void
append_entry (Transfer *self, const SkerryGitId *id, GByteArray *start, const guint8 *rest, gsize size)
{
  SkerryGitPackRow row = { *id, crc32_z (crc32_z (0, start->data, start->len), rest, size), self->size };

  g_array_append_val (self->rows, row);
  append (self, start->data, start->len);
  append (self, rest, size);
}

static gboolean
append_whole (Transfer *self, const SkerryGitId *id, GError **error)
{
  SkerryGitType type = skerry_git_id_set_get_mark (self->wanted, id);
  g_autoptr (GBytes) content = skerry_git_store_read (self->from, id, type, error);
  g_autoptr (GByteArray) entry = g_byte_array_new ();

  if (content == NULL)
    return FALSE;
  skerry_git_pack_append_header (entry, type, g_bytes_get_size (content));
  skerry_git_append_deflated (entry, content);
  append_entry (self, id, entry, (const guint8 *) "", 0);
  return skerry_git_store_is_trusted (self->from) || self->size <= MAX_UNTRUSTED_PACK ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The commits add more than 2 GiB."));
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Place *) a)->offset;
  guint64 second = ((const Place *) b)->offset;

  return (first > second) - (first < second);
}

/* All its objects by offset, since each ends where the next begins. */
static GArray *
list_places (const Source *source)
{
  const SkerryGitPackIndex *index = &source->pack->index;
  GArray *places = g_array_sized_new (FALSE, FALSE, sizeof (Place), index->count);

  for (guint32 i = 0; i < index->count; i++)
    g_array_append_vals (places, &(Place){ skerry_git_pack_index_get_offset (index, i), i }, 1);
  for (guint i = 0; i < source->positions->len; i++)
    g_array_index (places, Place, g_array_index (source->positions, guint32, i)).is_taken = TRUE;
  g_array_sort (places, compare_places);
  return places;
}

/* The base of a delta, if that is taken from the same pack. A delta cannot go without it, and would give away parts of
 * an object that is left out. */
static SkerryGitId
find_base (const SkerryGitPackIndex *index, GArray *places, const SkerryGitPackEntry *entry)
{
  Place key = { entry->base_offset };
  guint32 position;

  if (entry->kind == SKERRY_GIT_ID_DELTA && skerry_git_pack_index_find (index, &entry->base_id, &position))
    key.offset = skerry_git_pack_index_get_offset (index, position);

  const Place *base = bsearch (&key, places->data, places->len, sizeof key, compare_places);

  return base != NULL && base->is_taken ? skerry_git_pack_index_get_id (index, base->position) : (SkerryGitId){ 0 };
}

static gboolean
append_source (Transfer *self, const Source *source, GError **error)
{
  const SkerryGitPackIndex *index = &source->pack->index;
  GBytes *data = skerry_git_pack_get_data (source->pack, error);
  g_autoptr (GArray) places = list_places (source);
  g_autoptr (GByteArray) start = g_byte_array_new ();

  for (guint i = 0; data != NULL && i < places->len; i++)
    {
      const Place *place = &g_array_index (places, Place, i);
      guint64 end = i + 1 < places->len ? place[1].offset : g_bytes_get_size (data) - index->id_size;
      SkerryGitPackEntry entry;

      if (!place->is_taken)
        continue;
      if (!skerry_git_pack_entry_parse (data, place->offset, index->id_size, &entry) || end <= entry.data_offset ||
          end > g_bytes_get_size (data))
        return skerry_git_fail_damaged (source->pack->name, error);

      SkerryGitId id = skerry_git_pack_index_get_id (index, place->position);
      gboolean is_delta = entry.kind > SKERRY_GIT_TAG;
      SkerryGitId base = is_delta ? find_base (index, places, &entry) : (SkerryGitId){ 0 };

      if (is_delta && base.size == 0)
        {
          if (!append_whole (self, &id, error))
            return FALSE;
          continue;
        }
      g_byte_array_set_size (start, 0);
      skerry_git_pack_append_header (start, is_delta ? SKERRY_GIT_ID_DELTA : entry.kind, entry.size);
      g_byte_array_append (start, base.bytes, base.size);
      append_entry (self, &id, start, (const guint8 *) g_bytes_get_data (data, NULL) + entry.data_offset,
                    end - entry.data_offset);
    }
  return data != NULL;
}

static gboolean
append_all (Transfer *self, guint32 count, GError **error)
{
  g_autoptr (GByteArray) header = g_byte_array_append (g_byte_array_new (), (const guint8 *) "PACK", 4);

  skerry_git_append_number (header, 2);
  skerry_git_append_number (header, count);
  append (self, header->data, header->len);
  for (guint i = 0; i < self->sources->len; i++)
    if (!append_source (self, self->sources->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < self->others->len; i++)
    if (!append_whole (self, &g_array_index (self->others, SkerryGitId, i), error))
      return FALSE;
  return TRUE;
}

static gboolean
write_pack (Transfer *self, GError **error)
{
  /* git names a pack after its sum, which is known too late here, but takes any name. */
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, unique, -1);
  g_autofree char *name =
      g_strdup_printf ("pack/pack-%.*s", 2 * (int) skerry_git_store_get_id_size (self->from), digest);
  guint32 count = self->others->len;

  for (guint i = 0; i < self->sources->len; i++)
    count += ((Source *) self->sources->pdata[i])->positions->len;
  if (count == 0)
    return TRUE;

  begin_file (self, name, ".pack");

  gboolean is_whole = append_all (self, count, error);
  SkerryGitId sum = skerry_git_checksum_finish (self->checksum);

  skerry_endpoint_send_piece (self->target->end, sum.bytes, sum.size);
  skerry_endpoint_send_end (self->target->end, is_whole ? 0 : ECANCELED);
  if (!is_whole)
    return FALSE;

  g_autoptr (GBytes) index = skerry_git_pack_index_print (self->rows, &sum);

  return finish_pack (self, name, g_bytes_get_data (index, NULL), g_bytes_get_size (index), error);
}

static gboolean
send_all (Transfer *self, GError **error)
{
  if (!sort_out (self, error))
    return FALSE;
  for (guint i = self->sources->len; i-- > 0;)
    {
      const Source *source = self->sources->pdata[i];

      if (source->positions->len < source->pack->index.count)
        continue;
      if (!copy_pack (self, source->pack, error))
        return FALSE;
      g_ptr_array_remove_index (self->sources, i);
    }
  return take_answers (self, 0, error) && write_pack (self, error);
}

gboolean
skerry_git_transfer (SkerryGitStore *from, SkerryGitStore *to, SkerryGitIdSet *wanted, gboolean are_promised,
                     GError **error)
{
  if (skerry_git_id_set_count (wanted) == 0)
    return TRUE;

  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (source_free);
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autoptr (GChecksum) checksum = skerry_git_checksum_new (skerry_git_store_get_id_size (from));
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (SkerryGitPackRow));
  Transfer self = { from, skerry_git_store_get_folder (to), wanted, are_promised, 0, sources, others, checksum, rows };

  if (!send_all (&self, error))
    {
      take_answers (&self, 0, NULL);
      return FALSE;
    }
  return take_answers (&self, 0, error) && skerry_git_store_refresh_again (to, error);
}
