#include "workspace/git/skerry-git-reftable.h"

#include "workspace/git/skerry-git-pack.h"

#define BLOCK_HEADER_SIZE 4

typedef enum
{
  VALUE_DELETED,
  VALUE_ID,
  VALUE_ID_AND_PEELED,
  VALUE_SYMBOLIC,
} ValueKind;

static const guint8 *
parse_number (const guint8 *at, const guint8 *end, guint64 *number)
{
  *number = 0;
  return at != NULL ? skerry_git_parse_offset (at, end, number) : NULL;
}

/* @name is that of the record before, with which it shares its start. Returns where the record ends, or NULL. */
static const guint8 *
apply_record (const guint8 *at, const guint8 *end, gsize id_size, GString *name, GHashTable *values)
{
  guint64 shared;
  guint64 length_and_kind;
  guint64 update;

  at = parse_number (parse_number (at, end, &shared), end, &length_and_kind);

  ValueKind kind = length_and_kind & 7;
  guint64 length = length_and_kind >> 3;

  if (at == NULL || shared > name->len || length > (guint64) (end - at) || shared + length >= PATH_MAX ||
      kind > VALUE_SYMBOLIC)
    return NULL;
  g_string_append_len (g_string_truncate (name, shared), (const char *) at, (gssize) length);
  at = parse_number (at + length, end, &update);
  length = kind * id_size;
  if (kind == VALUE_SYMBOLIC)
    at = parse_number (at, end, &length);
  if (at == NULL || length > (guint64) (end - at) || length >= PATH_MAX)
    return NULL;

  if (kind == VALUE_DELETED)
    g_hash_table_remove (values, name->str);
  else if (kind == VALUE_SYMBOLIC)
    g_hash_table_insert (values, g_strdup (name->str), g_strdup_printf ("ref: %.*s", (int) length, at));
  else
    {
      SkerryGitId id = skerry_git_id_from_bytes (at, id_size);

      g_hash_table_insert (values, g_strdup (name->str), g_strdup (skerry_git_id_print (&id).text));
    }
  return at + length;
}

gboolean
skerry_git_reftable_apply (GBytes *table, gsize id_size, GHashTable *values, gssize *room)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (table, &size);
  g_autoptr (GString) name = g_string_new (NULL);

  if (size < 32 || memcmp (data, "REFT", 4) != 0 || (data[4] != 1 && data[4] != 2))
    return FALSE;
  *room -= (gssize) size;

  /* The blocks of refs come first, and the first of them counts the file's header as its own. */
  for (gsize start = 0, at = data[4] == 1 ? 24 : 28; at + BLOCK_HEADER_SIZE <= size && data[at] == 'r'; start = at)
    {
      gsize end = start + (skerry_git_get_number (data + at) & 0xffffff);

      if (end > size || end < at + BLOCK_HEADER_SIZE + 2)
        return FALSE;

      gsize restarts = 2 + (gsize) 3 * (data[end - 2] << 8 | data[end - 1]);
      const guint8 *record = data + at + BLOCK_HEADER_SIZE;

      if (restarts > end - at - BLOCK_HEADER_SIZE)
        return FALSE;
      for (; record != NULL && record < data + end - restarts && *room >= 0;
           *room -= (gssize) (name->len + 2 * id_size))
        record = apply_record (record, data + end - restarts, id_size, name, values);
      if (record == NULL || *room < 0)
        return FALSE;
      for (at = end; at < size && data[at] == '\0';)
        at++;
    }
  return *room >= 0;
}
