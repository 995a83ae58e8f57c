#include "workspace/git/skerry-git-pack.h"

#define ZLIB_CONST
#include <zlib.h>

#define INDEX_MAGIC "\377tOc\0\0\0\2"
#define FAN_OUT_START ((gsize) 8)
#define IDS_START (FAN_OUT_START + (gsize) 256 * 4)
#define LARGE_OFFSET 0x80000000u
#define MAX_LOOSE_HEADER 32

gboolean
skerry_git_pack_index_init (SkerryGitPackIndex *self, GBytes *bytes, gsize id_size)
{
  *self = (SkerryGitPackIndex){ g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), id_size };
  if (self->size < IDS_START || memcmp (self->data, INDEX_MAGIC, FAN_OUT_START) != 0)
    return FALSE;
  for (gsize at = FAN_OUT_START; at < IDS_START; at += 4)
    {
      if (skerry_git_get_number (self->data + at) < self->count)
        return FALSE;
      self->count = skerry_git_get_number (self->data + at);
    }
  return self->size >= IDS_START + (guint64) self->count * (id_size + 8) + 2 * id_size;
}

gboolean
skerry_git_pack_index_find (const SkerryGitPackIndex *self, const SkerryGitId *id, guint32 *position)
{
  const guint8 *fan_out = self->data + FAN_OUT_START + (gsize) 4 * id->bytes[0];
  guint32 low = id->bytes[0] > 0 ? skerry_git_get_number (fan_out - 4) : 0;
  guint32 high = skerry_git_get_number (fan_out);

  while (low < high && id->size == self->id_size)
    {
      *position = low + (high - low) / 2;

      int order = memcmp (id->bytes, self->data + IDS_START + *position * self->id_size, self->id_size);

      if (order == 0)
        return TRUE;
      if (order < 0)
        high = *position;
      else
        low = *position + 1;
    }
  return FALSE;
}

SkerryGitId
skerry_git_pack_index_get_id (const SkerryGitPackIndex *self, guint32 position)
{
  return skerry_git_id_from_bytes (self->data + IDS_START + position * self->id_size, self->id_size);
}

guint64
skerry_git_pack_index_get_offset (const SkerryGitPackIndex *self, guint32 position)
{
  gsize offsets = IDS_START + self->count * (self->id_size + 4);
  guint32 offset = skerry_git_get_number (self->data + offsets + (gsize) 4 * position);
  guint64 large = offsets + (guint64) 4 * self->count + (guint64) 8 * (offset & ~LARGE_OFFSET);

  if ((offset & LARGE_OFFSET) == 0)
    return offset;
  if (large + 8 > self->size)
    return G_MAXUINT64;
  return (guint64) skerry_git_get_number (self->data + large) << 32 | skerry_git_get_number (self->data + large + 4);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return memcmp (((const SkerryGitPackRow *) a)->id.bytes, ((const SkerryGitPackRow *) b)->id.bytes,
                 SKERRY_GIT_SHA256_SIZE);
}

GBytes *
skerry_git_pack_index_print (GArray *rows, const SkerryGitId *pack_sum)
{
  GByteArray *index = g_byte_array_append (g_byte_array_new (), (const guint8 *) INDEX_MAGIC, FAN_OUT_START);
  g_autoptr (GByteArray) large = g_byte_array_new ();
  g_autoptr (GChecksum) checksum = skerry_git_checksum_new (pack_sum->size);
  const SkerryGitPackRow *row = (SkerryGitPackRow *) rows->data;

  g_array_sort (rows, compare_rows);
  for (guint first_byte = 0, count = 0; first_byte < 256; first_byte++)
    {
      while (count < rows->len && row[count].id.bytes[0] == first_byte)
        count++;
      skerry_git_append_number (index, count);
    }
  for (guint i = 0; i < rows->len; i++)
    g_byte_array_append (index, row[i].id.bytes, pack_sum->size);
  for (guint i = 0; i < rows->len; i++)
    skerry_git_append_number (index, row[i].crc);
  for (guint i = 0; i < rows->len; i++)
    {
      skerry_git_append_number (index, row[i].offset < LARGE_OFFSET ? row[i].offset : LARGE_OFFSET | large->len / 8);
      if (row[i].offset < LARGE_OFFSET)
        continue;
      skerry_git_append_number (large, row[i].offset >> 32);
      skerry_git_append_number (large, row[i].offset);
    }
  g_byte_array_append (index, large->data, large->len);
  g_byte_array_append (index, pack_sum->bytes, pack_sum->size);
  g_checksum_update (checksum, index->data, index->len);

  SkerryGitId sum = skerry_git_checksum_finish (checksum);

  return g_byte_array_free_to_bytes (g_byte_array_append (index, sum.bytes, sum.size));
}

/* Seven bits to a byte, the lowest first. */
static const guint8 *
parse_size (const guint8 *at, const guint8 *end, guint64 *size)
{
  *size = 0;
  for (guint shift = 0; at != NULL && at < end && shift < 56; shift += 7)
    {
      *size |= (guint64) (*at & 0x7f) << shift;
      if ((*at++ & 0x80) == 0)
        return at;
    }
  return NULL;
}

const guint8 *
skerry_git_parse_offset (const guint8 *at, const guint8 *end, guint64 *number)
{
  for (*number = 0; at < end && *number >> 56 == 0; *number = (*number + 1) << 7)
    {
      *number |= *at & 0x7f;
      if ((*at++ & 0x80) == 0)
        return at;
    }
  return NULL;
}

gboolean
skerry_git_pack_entry_parse (GBytes *pack, guint64 offset, gsize id_size, SkerryGitPackEntry *entry)
{
  gsize size;
  const guint8 *start = g_bytes_get_data (pack, &size);

  *entry = (SkerryGitPackEntry){ 0 };
  if (offset < SKERRY_GIT_PACK_HEADER_SIZE || offset >= size)
    return FALSE;

  const guint8 *end = start + size;
  const guint8 *at = start + offset + 1;
  guint8 first = start[offset];
  guint64 distance = 0;

  if ((first & 0x80) && (at = parse_size (at, end, &entry->size)) == NULL)
    return FALSE;
  entry->kind = first >> 4 & 7;
  entry->size = entry->size << 4 | (first & 15);
  if (entry->kind == SKERRY_GIT_OFFSET_DELTA)
    {
      at = skerry_git_parse_offset (at, end, &distance);
      if (at == NULL || distance == 0 || distance > offset)
        return FALSE;
      entry->base_offset = offset - distance;
    }
  else if (entry->kind == SKERRY_GIT_ID_DELTA && (gsize) (end - at) >= id_size)
    {
      entry->base_id = skerry_git_id_from_bytes (at, id_size);
      at += id_size;
    }
  else if (entry->kind < SKERRY_GIT_COMMIT || entry->kind > SKERRY_GIT_TAG)
    return FALSE;
  entry->data_offset = at - start;
  return TRUE;
}

/* Returns how many bytes it gave, and whether those were all. */
static gsize
inflate_into (const guint8 *input, gsize available, guint8 *output, gsize size, gboolean *has_ended)
{
  z_stream stream = {
    .next_in = input, .avail_in = MIN (available, G_MAXUINT32), .next_out = output, .avail_out = size
  };

  *has_ended = inflateInit (&stream) == Z_OK && inflate (&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd (&stream);
  return stream.total_out;
}

static GBytes *
inflate_exactly (const guint8 *input, gsize available, guint64 size)
{
  g_autofree guint8 *output = size < G_MAXINT ? g_try_malloc (size + 1) : NULL;
  gboolean has_ended = FALSE;

  if (output == NULL || inflate_into (input, available, output, size + 1, &has_ended) != size || !has_ended)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&output), size);
}

GBytes *
skerry_git_pack_entry_inflate (GBytes *pack, const SkerryGitPackEntry *entry)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (pack, &size);

  return inflate_exactly (data + entry->data_offset, size - entry->data_offset, entry->size);
}

void
skerry_git_pack_append_header (GByteArray *array, int kind, guint64 size)
{
  guint8 byte = kind << 4 | (size & 15);

  for (size >>= 4; size > 0; size >>= 7)
    {
      byte |= 0x80;
      g_byte_array_append (array, &byte, 1);
      byte = size & 0x7f;
    }
  g_byte_array_append (array, &byte, 1);
}

/* The low bits of @present say which bytes of the number are there. */
static const guint8 *
parse_sparse_number (const guint8 *at, const guint8 *end, guint present, guint64 *number)
{
  *number = 0;
  for (guint shift = 0; present != 0 && at != NULL; present >>= 1, shift += 8)
    if ((present & 1) && at == end)
      at = NULL;
    else if (present & 1)
      *number |= (guint64) *at++ << shift;
  return at;
}

GBytes *
skerry_git_delta_apply (GBytes *base, GBytes *delta, gsize limit)
{
  const guint8 *at = g_bytes_get_data (delta, NULL) ?: "";
  const guint8 *end = at + g_bytes_get_size (delta);
  guint64 base_size;
  guint64 size;
  guint64 done = 0;

  at = parse_size (parse_size (at, end, &base_size), end, &size);
  if (at == NULL || base_size != g_bytes_get_size (base) || size > limit)
    return NULL;

  g_autofree guint8 *result = g_try_malloc (size + 1);

  while (at < end && result != NULL)
    {
      guint8 command = *at++;
      const guint8 *source = at;
      guint64 count = command;
      guint64 offset;

      if (command & 0x80)
        {
          at =
              parse_sparse_number (parse_sparse_number (at, end, command & 15, &offset), end, command >> 4 & 7, &count);
          count = count ?: 0x10000;
          if (at == NULL || offset + count > base_size)
            return NULL;
          source = (const guint8 *) g_bytes_get_data (base, NULL) + offset;
        }
      else if (count == 0 || count > (guint64) (end - at))
        return NULL;
      else
        at += count;
      if (count > size - done)
        return NULL;
      memcpy (result + done, source, count);
      done += count;
    }
  return result != NULL && done == size ? g_bytes_new_take (g_steal_pointer (&result), size) : NULL;
}

static SkerryGitType
parse_loose_header (GBytes *file, guint64 *size, gsize *length)
{
  char header[MAX_LOOSE_HEADER + 1] = "";
  gboolean has_ended;
  gsize count = inflate_into (g_bytes_get_data (file, NULL), g_bytes_get_size (file), (guint8 *) header,
                              MAX_LOOSE_HEADER, &has_ended);
  const char *space = strchr (header, ' ');

  *length = strlen (header) + 1;
  if (space == NULL || *length > count || !g_ascii_string_to_unsigned (space + 1, 10, 0, G_MAXINT64, size, NULL))
    return SKERRY_GIT_NONE;
  return skerry_git_type_parse (header, space - header);
}

SkerryGitType
skerry_git_loose_parse_header (GBytes *file, guint64 *size)
{
  gsize length;

  return parse_loose_header (file, size, &length);
}

GBytes *
skerry_git_loose_parse (GBytes *file, gsize limit, SkerryGitType *type)
{
  guint64 size = 0;
  gsize length;

  *type = parse_loose_header (file, &size, &length);
  if (*type == SKERRY_GIT_NONE || size > limit)
    return NULL;

  g_autoptr (GBytes) whole = inflate_exactly (g_bytes_get_data (file, NULL), g_bytes_get_size (file), length + size);

  return whole != NULL ? g_bytes_new_from_bytes (whole, length, size) : NULL;
}

void
skerry_git_append_deflated (GByteArray *array, GBytes *content)
{
  guint start = array->len;
  uLongf size = compressBound (g_bytes_get_size (content));

  g_byte_array_set_size (array, start + size);
  if (compress2 (array->data + start, &size, g_bytes_get_data (content, NULL), g_bytes_get_size (content),
                 Z_BEST_SPEED) != Z_OK)
    g_error ("Out of memory");
  g_byte_array_set_size (array, start + size);
}

GBytes *
skerry_git_loose_print (SkerryGitType type, GBytes *content)
{
  GString *text = g_string_new (NULL);
  GByteArray *file = g_byte_array_new ();

  g_string_printf (text, "%s %" G_GSIZE_FORMAT, skerry_git_type_get_name (type), g_bytes_get_size (content));
  g_string_append_c (text, '\0');
  g_string_append_len (text, g_bytes_get_data (content, NULL), (gssize) g_bytes_get_size (content));

  g_autoptr (GBytes) whole = g_string_free_to_bytes (text);

  skerry_git_append_deflated (file, whole);
  return g_byte_array_free_to_bytes (file);
}
