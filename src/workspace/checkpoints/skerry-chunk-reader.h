#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* Reads what a SkerryChunkWriter stored, with one chunk in memory at a time. A damaged chunk is an error before any of
 * it is read. Whoever makes it owns it, on the thread of its SkerryObjects. */
#define SKERRY_TYPE_CHUNK_READER (skerry_chunk_reader_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChunkReader, skerry_chunk_reader, SKERRY, CHUNK_READER, GInputStream)

/* @chunks is an array of SkerryNode. */
GInputStream *skerry_chunk_reader_new (SkerryObjects *objects, GPtrArray *chunks);
