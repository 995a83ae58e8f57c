#pragma once

/* The model providers that Skerry knows, as constant rows that any thread may use. */

#include <libsoup/soup.h>

/* How a provider's API takes its key. */
typedef enum
{
  SKERRY_PROVIDER_OPENAI,    /* Authorization: Bearer */
  SKERRY_PROVIDER_ANTHROPIC, /* x-api-key */
  SKERRY_PROVIDER_GOOGLE,    /* x-goog-api-key */
} SkerryProviderDialect;

/* A model provider that Skerry knows. The IDs are those of the agent's own catalogue. */
typedef struct
{
  const char *id;
  const char *title;
  const char *base_url;
  const char *default_model;
  SkerryProviderDialect dialect;
  gboolean uses_responses; /* Agents call OpenAI's Responses API there, rather than chat completions. */
  /* Where a provider that serves each model by its maker's API has Anthropic's and Google's, or NULL. */
  const char *messages_url;
  const char *gemini_url;
  const char *library_prefix; /* The end of base_url, if its own client library puts that before each path. */
} SkerryProvider;

const SkerryProvider *skerry_provider_list (gsize *count);
const SkerryProvider *skerry_provider_find (const char *id);
/* The ID of the provider that other programs call @id, or else @id. */
const char *skerry_provider_resolve_alias (const char *id);
/* The name of a provider that takes a sign-in rather than one key at one address, or NULL for any other @id. */
const char *skerry_provider_get_sign_in_title (const char *id);
/* The provider whose own address @base_url is, which may be NULL. */
const SkerryProvider *skerry_provider_find_at (const char *base_url);

/* Puts @key where @dialect expects it. */
void skerry_provider_authorize (SkerryProviderDialect dialect, const char *key, SoupMessageHeaders *headers);
