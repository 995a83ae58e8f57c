#pragma once

#include <glib.h>

/* What a request to a provider is for, going by its method and path. */

typedef enum
{
  SKERRY_ENDPOINT_OTHER, /* Its cost cannot be read from its reply: batches, files, tuning, images and so on. */
  SKERRY_ENDPOINT_FREE,  /* Token counts and lists of models. */
  SKERRY_ENDPOINT_ANTHROPIC,
  SKERRY_ENDPOINT_CHAT, /* OpenAI's chat completions, and its older completions, whose usage has the same form. */
  SKERRY_ENDPOINT_EMBEDDINGS,
  SKERRY_ENDPOINT_RESPONSES,
  SKERRY_ENDPOINT_GEMINI,
} SkerryEndpoint;

/* @target follows the provider's address. @model is set for Gemini, whose path names it, and @streams likewise. */
SkerryEndpoint skerry_endpoint_find (const char *method, const char *target, char **model, gboolean *streams);
