#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* Stores a stream of any length as a folder of objects of a few megabytes each. The content decides where they are cut,
 * so streams that differ in one place share the rest. Whoever makes it owns it, on the thread of its SkerryObjects.
 * Unless it is kept, freeing it removes the objects that it added, so no other node may come to use them before. */
#define SKERRY_TYPE_CHUNK_WRITER (skerry_chunk_writer_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChunkWriter, skerry_chunk_writer, SKERRY, CHUNK_WRITER, GOutputStream)

/* A write that would leave less than @spare_space bytes on the disk fails with G_IO_ERROR_NO_SPACE. */
SkerryChunkWriter *skerry_chunk_writer_new (SkerryObjects *objects, guint64 spare_space);
/* Blocks. Ends the stream, and returns its chunks in order, as the children for a folder. The writer owns the array. */
GPtrArray *skerry_chunk_writer_finish (SkerryChunkWriter *self, GError **error);
void skerry_chunk_writer_keep (SkerryChunkWriter *self);
