#pragma once

#include "gateway/budget/skerry-model-api.h"
#include "gateway/budget/skerry-usage.h"

/* Reads a provider's own figures from a reply as it passes: a JSON document, Gemini's array of them, or server-sent
 * events. Its memory does not grow with the reply, and the result does not depend on how that is cut. The meter of that
 * request owns it, on the main thread. */
typedef struct _SkerryUsageReader SkerryUsageReader;

typedef enum
{
  SKERRY_REPLY_UNFINISHED,
  SKERRY_REPLY_STOPPED,  /* The model has stopped, but the figures may be yet to come. */
  SKERRY_REPLY_FINISHED, /* The provider has said that nothing more will come. */
} SkerryReplyState;

/* What a reply has said so far. */
typedef struct
{
  SkerryReplyState state;
  gboolean is_event_stream;
  gboolean has_error;
  gboolean has_input_count;
  gboolean has_last_count; /* Its figures are those of the whole reply. */
  SkerryTokenCounts tokens;
  gint64 long_cache_write; /* The part of the cache's writes that is kept for an hour. */
  double cost;             /* What OpenRouter calls so, or negative. */
  double fees;             /* For tools that the provider ran, in dollars, at the usual rates. */
  gint64 text_size;        /* Bytes of text, reasoning and tool calls, from which to estimate. */
  const char *model;       /* These two may be "". All three belong to the reader. */
  const char *mode;        /* The service tier or speed that it was served with. */
  const char *error;       /* Lines of "name=value" from its error, once the whole of that has come. Until then NULL. */
} SkerryReplyFacts;

SkerryUsageReader *skerry_usage_reader_new (SkerryModelApi api);
void skerry_usage_reader_free (SkerryUsageReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryUsageReader, skerry_usage_reader_free)

void skerry_usage_reader_feed (SkerryUsageReader *self, const guint8 *data, gsize length);
/* The body has ended where HTTP says that it should. */
void skerry_usage_reader_end (SkerryUsageReader *self);
SkerryReplyFacts skerry_usage_reader_get_facts (SkerryUsageReader *self);
