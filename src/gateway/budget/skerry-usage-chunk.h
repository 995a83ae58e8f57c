#pragma once

#include <glib.h>

/* Takes out of a streamed chat completion the chunk that has only the usage, when it was Skerry that asked for it: a
 * client that did not may take each chunk to have a choice. The meter of that request owns it, on the main thread. */
typedef struct _SkerryUsageChunkFilter SkerryUsageChunkFilter;

SkerryUsageChunkFilter *skerry_usage_chunk_filter_new (void);
void skerry_usage_chunk_filter_free (SkerryUsageChunkFilter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryUsageChunkFilter, skerry_usage_chunk_filter_free)

/* Replaces @data with what is to be passed on, which lasts until the next call. It holds back a short line until its
 * end. */
void skerry_usage_chunk_filter_run (SkerryUsageChunkFilter *self, const guint8 **data, gsize *length, gboolean is_last);
