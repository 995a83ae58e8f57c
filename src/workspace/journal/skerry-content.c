#include "workspace/journal/skerry-content.h"

#include <sys/stat.h>

#include "workspace/checkpoints/skerry-objects.h"

/* So that the database's log does not grow to the size of a large file. */
#define CHUNKS_PER_COMMIT 16

typedef struct
{
  SkerryJournal *journal; /* NULL if it is only described. */
  GByteArray *chunk;
  GArray *oids; /* Of the chunks before it. */
  gboolean lacks_room;
} Intake;

void
skerry_content_store_blob (SkerryJournal *journal, const git_oid *oid, GBytes *bytes)
{
  /* Comparing mends a damaged copy while the original still exists. */
  skerry_journal_run (journal,
                      "INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data"
                      " WHERE data IS NOT excluded.data",
                      "ob", oid, bytes);
}

static void
end_chunk (Intake *self)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (self->chunk->data, self->chunk->len);
  git_oid oid;

  skerry_oid_compute (self->chunk->data, self->chunk->len, &oid);
  g_array_append_val (self->oids, oid);
  if (self->journal != NULL)
    {
      skerry_content_store_blob (self->journal, &oid, bytes);
      skerry_journal_release (self->journal, &oid);
      if (self->oids->len % CHUNKS_PER_COMMIT == 0)
        skerry_journal_commit_so_far (self->journal);
    }
  g_byte_array_set_size (self->chunk, 0);
}

static int
take_piece (const guint8 *data, gsize length, gpointer user_data)
{
  Intake *self = user_data;

  if (self->lacks_room)
    return ENOSPC;
  for (gsize count; length > 0; data += count, length -= count)
    {
      if (self->chunk->len == SKERRY_CHUNK_SIZE)
        end_chunk (self);
      count = MIN (length, SKERRY_CHUNK_SIZE - self->chunk->len);
      g_byte_array_append (self->chunk, data, count);
    }
  return 0;
}

static void
end_large_content (Intake *self, git_oid *oid)
{
  g_autoptr (GString) list = g_string_new ("chunks");

  end_chunk (self);
  for (guint i = 0; i < self->oids->len; i++)
    g_string_append (list, git_oid_tostr_s (&g_array_index (self->oids, git_oid, i)));
  /* As another type of object, so that no small file has the same ID. */
  git_odb_hash (oid, list->str, list->len, GIT_OBJECT_TREE);
  if (self->journal == NULL)
    return;
  for (guint i = 0; i < self->oids->len; i++)
    skerry_journal_run (self->journal, "REPLACE INTO chunks VALUES (?, ?, ?)", "oio", oid, (gint64) i,
                        &g_array_index (self->oids, git_oid, i));
  skerry_journal_release (self->journal, oid);
}

int
skerry_content_receive (SkerryJournal *journal, SkerryEndpoint *endpoint, SkerryFileState *state,
                        SkerryVersion *version, GBytes **bytes)
{
  int status = skerry_endpoint_receive (endpoint, state);

  *bytes = NULL;
  *version = (SkerryVersion){ state->mode, state->size, state->modified };
  if (status != 0)
    return status;

  g_autoptr (GByteArray) chunk = g_byte_array_sized_new (MIN (state->size, SKERRY_CHUNK_SIZE));
  g_autoptr (GArray) oids = g_array_new (FALSE, FALSE, sizeof (git_oid));
  Intake intake = { journal, chunk, oids };

  intake.lacks_room =
      journal != NULL && state->size > SKERRY_CHUNK_SIZE && !skerry_journal_has_room (journal, state->size);
  status = skerry_endpoint_receive_content (endpoint, take_piece, &intake);
  if (status != 0)
    return status;
  if (!S_ISREG (state->mode) && !(S_ISLNK (state->mode) && state->size < PATH_MAX))
    return EINVAL;
  if (oids->len > 0)
    end_large_content (&intake, &version->oid);
  else
    {
      skerry_oid_compute (chunk->data, chunk->len, &version->oid);
      *bytes = g_byte_array_free_to_bytes (g_steal_pointer (&chunk));
    }
  return 0;
}

int
skerry_content_save (SkerryJournal *journal, SkerryEndpoint *endpoint, const char *path, SkerryFileState *state,
                     SkerryVersion *version)
{
  g_autoptr (GBytes) bytes = NULL;
  int status = skerry_endpoint_stat (endpoint, path, state);

  *version = (SkerryVersion){ state->mode };
  if (status != 0 || state->mode == 0 || S_ISDIR (state->mode))
    return status;
  if (state->flags & SKERRY_FILE_SPECIAL)
    return EINVAL;

  skerry_endpoint_send (endpoint, SKERRY_SYNC_READ, path, 0, NULL);
  status = skerry_content_receive (journal, endpoint, state, version, &bytes);
  if (bytes != NULL)
    {
      skerry_content_store_blob (journal, &version->oid, bytes);
      skerry_journal_release (journal, &version->oid);
    }
  return status;
}

void
skerry_content_store (SkerryJournal *journal, GBytes *bytes, SkerryVersion *version)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  version->size = size;
  if (size <= SKERRY_CHUNK_SIZE)
    {
      skerry_oid_compute (data, size, &version->oid);
      skerry_content_store_blob (journal, &version->oid, bytes);
      return;
    }

  g_autoptr (GByteArray) chunk = g_byte_array_new ();
  g_autoptr (GArray) oids = g_array_new (FALSE, FALSE, sizeof (git_oid));
  Intake intake = { journal, chunk, oids };

  take_piece (data, size, &intake);
  end_large_content (&intake, &version->oid);
}

static GBytes *
load_blob (SkerryJournal *journal, const git_oid *oid)
{
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT data FROM blobs WHERE oid = ?", "o", oid);

  if (!skerry_journal_step (journal, row))
    return NULL;

  const void *data = sqlite3_column_blob (row, 0);
  gsize size = sqlite3_column_bytes (row, 0);
  git_oid found;

  skerry_oid_compute (data, size, &found);

  GBytes *bytes = git_oid_equal (&found, oid) ? g_bytes_new (data, size) : NULL;

  sqlite3_reset (row);
  return bytes;
}

GBytes *
skerry_content_load (SkerryJournal *journal, const SkerryVersion *version)
{
  return version->size <= SKERRY_CHUNK_SIZE ? load_blob (journal, &version->oid) : NULL;
}

GBytes *
skerry_content_load_whole (SkerryJournal *journal, const SkerryVersion *version)
{
  if (version->size <= SKERRY_CHUNK_SIZE || version->size > G_MAXINT)
    return skerry_content_load (journal, version);

  g_autoptr (GByteArray) whole = g_byte_array_new ();
  sqlite3_stmt *row =
      skerry_journal_query (journal, "SELECT oid FROM chunks WHERE content = ?1 ORDER BY position", "o", &version->oid);

  while (skerry_journal_step (journal, row))
    {
      git_oid oid = skerry_column_oid (row, 0);
      g_autoptr (GBytes) chunk = load_blob (journal, &oid);

      if (chunk != NULL)
        g_byte_array_append (whole, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk));
    }
  return whole->len == version->size ? g_byte_array_free_to_bytes (g_steal_pointer (&whole)) : NULL;
}

static guint64
send_blob (SkerryJournal *journal, SkerryEndpoint *endpoint, const git_oid *oid)
{
  g_autoptr (GBytes) bytes = load_blob (journal, oid);
  gsize size = 0;
  const void *data = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  skerry_endpoint_send_piece (endpoint, data, size);
  return size;
}

void
skerry_content_send (SkerryJournal *journal, SkerryEndpoint *endpoint, const char *path, guint64 expected,
                     SkerryFileFlags flags, const SkerryVersion *version)
{
  SkerryFileState state = { version->mode, flags, version->size, version->modified };
  guint64 sent = 0;

  skerry_endpoint_send (endpoint, SKERRY_SYNC_PUT, path, expected, &state);
  if (S_ISDIR (version->mode))
    return;
  if (version->size <= SKERRY_CHUNK_SIZE)
    sent = send_blob (journal, endpoint, &version->oid);
  else
    for (sqlite3_stmt *row =
             skerry_journal_query (journal, "SELECT oid FROM chunks WHERE content = ? ORDER BY position", "o",
                                   &version->oid);
         skerry_journal_step (journal, row);)
      {
        git_oid oid = skerry_column_oid (row, 0);

        sent += send_blob (journal, endpoint, &oid);
      }
  skerry_endpoint_send_end (endpoint, sent == version->size ? 0 : EIO);
}
