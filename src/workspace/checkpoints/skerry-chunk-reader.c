#include "config.h"

#include "workspace/checkpoints/skerry-chunk-reader.h"

struct _SkerryChunkReader
{
  GInputStream parent_instance;

  SkerryObjects *objects;
  GPtrArray *chunks;
  guint next;
  GBytes *current;
  gsize offset;
};

G_DEFINE_FINAL_TYPE (SkerryChunkReader, skerry_chunk_reader, G_TYPE_INPUT_STREAM)

/* Blocks. */
static gssize
skerry_chunk_reader_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  SkerryChunkReader *self = SKERRY_CHUNK_READER (stream);

  while (self->current == NULL || self->offset == g_bytes_get_size (self->current))
    {
      if (self->next == self->chunks->len)
        return 0;

      SkerryNode *chunk = self->chunks->pdata[self->next];

      g_clear_pointer (&self->current, g_bytes_unref);
      self->current = skerry_objects_read (self->objects, &chunk->oid, error);
      if (self->current == NULL)
        return -1;
      self->next++;
      self->offset = 0;
    }

  size = MIN (size, g_bytes_get_size (self->current) - self->offset);
  memcpy (buffer, (const char *) g_bytes_get_data (self->current, NULL) + self->offset, size);
  self->offset += size;
  return size;
}

static void
skerry_chunk_reader_finalize (GObject *object)
{
  SkerryChunkReader *self = SKERRY_CHUNK_READER (object);

  g_clear_pointer (&self->current, g_bytes_unref);
  g_ptr_array_unref (self->chunks);
  G_OBJECT_CLASS (skerry_chunk_reader_parent_class)->finalize (object);
}

static void
skerry_chunk_reader_class_init (SkerryChunkReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chunk_reader_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = skerry_chunk_reader_read;
}

static void
skerry_chunk_reader_init (SkerryChunkReader *self)
{
}

GInputStream *
skerry_chunk_reader_new (SkerryObjects *objects, GPtrArray *chunks)
{
  SkerryChunkReader *self = g_object_new (SKERRY_TYPE_CHUNK_READER, NULL);

  self->objects = objects;
  self->chunks = g_ptr_array_ref (chunks);
  return G_INPUT_STREAM (self);
}
