#pragma once

#include <glib.h>

/* What a request to a provider is for, going by its method and path. */

typedef enum
{
  SKERRY_MODEL_API_OTHER, /* Its cost cannot be read from its reply: batches, files, tuning, images and so on. */
  SKERRY_MODEL_API_FREE,  /* Token counts and lists of models. */
  SKERRY_MODEL_API_ANTHROPIC,
  SKERRY_MODEL_API_CHAT, /* OpenAI's chat completions, and its older completions, whose usage has the same form. */
  SKERRY_MODEL_API_EMBEDDINGS,
  SKERRY_MODEL_API_RESPONSES,
  SKERRY_MODEL_API_GEMINI,
} SkerryModelApi;

/* @target follows the provider's address. @model is set for Gemini, whose path names it, and @streams likewise. */
SkerryModelApi skerry_model_api_find (const char *method, const char *target, char **model, gboolean *streams);
