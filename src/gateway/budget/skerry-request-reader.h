#pragma once

#include "gateway/budget/skerry-model-api.h"

#include <gio/gio.h>

/* Finds in the body of a model request all that bears on its cost. The body is untrusted, and the provider's parser may
 * differ from ours: so whatever could raise the cost counts in any spelling, and whatever lowers it only in the right
 * one. The meter of that request owns it, on the main thread. */
typedef struct _SkerryRequestReader SkerryRequestReader;

typedef struct
{
  SkerryModelApi api;
  char *model; /* Never NULL once the body has ended. */
  char *mode;  /* Its service tier or speed, or NULL. */
  gboolean streams;
  gint64 size;       /* Of the body, in bytes. */
  gint64 media_size; /* How much of that seems to be base64. */
  gint64 n_images;
  gint64 n_replies;  /* How many it asks for. */
  gint64 max_output; /* In tokens, for each; 0 if it sets no limit. */
  gboolean has_tools;
  gboolean has_long_cache;   /* It asks for a cache of an hour, which costs more to write. */
  gboolean has_unseen_input; /* It names a file, a cache or an earlier reply, or has a document or sound. */
  gboolean is_open_ended;    /* The provider may run tools or other models for it, any number of times. */
  gboolean is_read;          /* The body was a JSON object. */
  gboolean would_fetch;      /* See skerry_provider_would_fetch(). */
} SkerryRequestFacts;

/* @model and @streams are from skerry_model_api_find(). */
SkerryRequestReader *skerry_request_reader_new (SkerryModelApi api, const char *model, gboolean streams);
void skerry_request_reader_free (SkerryRequestReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRequestReader, skerry_request_reader_free)

void skerry_request_reader_feed (SkerryRequestReader *self, const guint8 *data, gsize length);
/* Fails, saying why, if the request cannot be metered. The facts are then those that it found. */
gboolean skerry_request_reader_end (SkerryRequestReader *self, GError **error);
const SkerryRequestFacts *skerry_request_reader_get_facts (SkerryRequestReader *self);

/* A chat completion that is streamed has its usage only on request. Adds that request to @body, which is what was fed,
 * and tells whether it was missing. */
gboolean skerry_request_reader_ask_for_usage (SkerryRequestReader *self, GByteArray *body);
