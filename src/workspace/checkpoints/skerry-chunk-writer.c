#include "config.h"

#include "workspace/checkpoints/skerry-chunk-writer.h"

/* A stream that is small enough to be compared by lines is one chunk. */
#define MIN_CHUNK_SIZE (2 * 1024 * 1024)
#define MAX_CHUNK_SIZE (8 * 1024 * 1024)
/* A chunk ends where this many bits of the rolling hash are zero, which is once in a megabyte. */
#define CUT_BITS 20

struct _SkerryChunkWriter
{
  GOutputStream parent_instance;

  SkerryObjects *objects;
  guint64 spare_space;
  GByteArray *pending;
  guint64 hash; /* Of the last 64 bytes. */
  GPtrArray *chunks;
  GArray *added; /* The git_oid of each object that the store did not have. */
};

G_DEFINE_FINAL_TYPE (SkerryChunkWriter, skerry_chunk_writer, G_TYPE_OUTPUT_STREAM)

static guint64 byte_hashes[256];

/* Blocks. */
static gboolean
store_pending (SkerryChunkWriter *self, GError **error)
{
  GByteArray *pending = self->pending;
  g_autofree char *name = g_strdup_printf ("%08x", self->chunks->len);
  g_autoptr (SkerryNode) chunk = skerry_node_new (name, S_IFREG, SKERRY_EXCLUSION_NONE);

  skerry_oid_compute (pending->data, pending->len, &chunk->oid);
  if (!skerry_objects_contains (self->objects, &chunk->oid))
    {
      guint64 free_space = skerry_objects_get_free_space (self->objects);

      if (free_space < pending->len || free_space - pending->len < self->spare_space)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                               skerry_exclusion_describe (SKERRY_EXCLUSION_NO_SPACE));
          return FALSE;
        }
      g_array_append_val (self->added, chunk->oid);
    }
  if (!skerry_objects_write (self->objects, &chunk->oid, pending->data, pending->len, error))
    return FALSE;
  g_ptr_array_add (self->chunks, g_steal_pointer (&chunk));
  g_byte_array_set_size (pending, 0);
  return TRUE;
}

/* Blocks. Takes the bytes up to the next cut. */
static gssize
skerry_chunk_writer_write (GOutputStream *stream, const void *buffer, gsize size, GCancellable *cancellable,
                           GError **error)
{
  SkerryChunkWriter *self = SKERRY_CHUNK_WRITER (stream);
  const guint8 *bytes = buffer;
  gsize held = self->pending->len;
  gsize taken = held < MIN_CHUNK_SIZE ? MIN (size, MIN_CHUNK_SIZE - held) : 0;
  guint64 hash = self->hash;
  gboolean cut = FALSE;

  while (taken < size && !cut)
    {
      hash = (hash << 1) + byte_hashes[bytes[taken++]];
      cut = hash >> (64 - CUT_BITS) == 0 || held + taken == MAX_CHUNK_SIZE;
    }
  self->hash = cut ? G_MAXUINT64 : hash;
  g_byte_array_append (self->pending, bytes, taken);
  if (cut && !store_pending (self, error))
    return -1;
  return taken;
}

static void
skerry_chunk_writer_finalize (GObject *object)
{
  SkerryChunkWriter *self = SKERRY_CHUNK_WRITER (object);

  for (guint i = 0; i < self->added->len; i++)
    skerry_objects_remove (self->objects, &g_array_index (self->added, git_oid, i));
  g_array_unref (self->added);
  g_ptr_array_unref (self->chunks);
  g_byte_array_unref (self->pending);
  G_OBJECT_CLASS (skerry_chunk_writer_parent_class)->finalize (object);
}

static void
skerry_chunk_writer_class_init (SkerryChunkWriterClass *klass)
{
  /* Any numbers will do, as long as every run has the same. */
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < G_N_ELEMENTS (byte_hashes); i++)
    {
      byte_hashes[i] = (guint64) g_rand_int (random) << 32;
      byte_hashes[i] |= g_rand_int (random);
    }
  G_OBJECT_CLASS (klass)->finalize = skerry_chunk_writer_finalize;
  G_OUTPUT_STREAM_CLASS (klass)->write_fn = skerry_chunk_writer_write;
}

static void
skerry_chunk_writer_init (SkerryChunkWriter *self)
{
  self->pending = g_byte_array_new ();
  self->hash = G_MAXUINT64;
  self->chunks = skerry_node_list_new ();
  self->added = g_array_new (FALSE, FALSE, sizeof (git_oid));
}

SkerryChunkWriter *
skerry_chunk_writer_new (SkerryObjects *objects, guint64 spare_space)
{
  SkerryChunkWriter *self = g_object_new (SKERRY_TYPE_CHUNK_WRITER, NULL);

  self->objects = objects;
  self->spare_space = spare_space;
  return self;
}

GPtrArray *
skerry_chunk_writer_finish (SkerryChunkWriter *self, GError **error)
{
  if (self->pending->len > 0 && !store_pending (self, error))
    return NULL;
  return self->chunks;
}

void
skerry_chunk_writer_keep (SkerryChunkWriter *self)
{
  g_array_set_size (self->added, 0);
}
