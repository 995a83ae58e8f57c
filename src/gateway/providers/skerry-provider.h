#pragma once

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
} SkerryProvider;

const SkerryProvider *skerry_provider_list (gsize *count);
const SkerryProvider *skerry_provider_find (const char *id);
/* The provider whose own address @base_url is, which may be NULL. */
const SkerryProvider *skerry_provider_find_at (const char *base_url);

/* Puts @key where @dialect expects it. */
void skerry_provider_authorize (SkerryProviderDialect dialect, const char *key, SoupMessageHeaders *headers);
