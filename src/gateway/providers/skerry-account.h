#pragma once

#include "gateway/providers/skerry-provider.h"

#define SKERRY_OLLAMA_ID "ollama"
#define SKERRY_OLLAMA_ADDRESS "http://localhost:11434/v1"
#define SKERRY_MIN_CONTEXT_SIZE 16000

/* A provider as one sandbox uses it. It is plain data, and each thread has its own copy. */
typedef struct
{
  char *id;       /* An ID that skerry_provider_find() does not know is OpenAI-compatible and needs the next two. */
  char *base_url; /* NULL for the provider's own. */
  GStrv models;   /* Never NULL. The first is the default; with none, the provider's is. */
  char *key;      /* Only on its way to the keyring; NULL keeps the sandbox's key, or takes the saved one. */
  guint64 context_size; /* In tokens, for those models, or 0 for what the catalogue or the server says. */
  gboolean no_images;   /* Those models are sent no images, whatever is said of them. */
} SkerryAccount;

SkerryAccount *skerry_account_new (const char *id);
SkerryAccount *skerry_account_copy (const SkerryAccount *self);
void skerry_account_free (SkerryAccount *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryAccount, skerry_account_free)

/* Tidies what people paste (white space, quotes, NAME=, a trailing slash, another name for the provider), then fails
 * with SKERRY_ERROR_INVALID on what is wrong. Ollama may still lack a model, which its server can be asked for. */
gboolean skerry_account_check (SkerryAccount *self, GError **error);
/* The same for one member at a time. */
gboolean skerry_account_check_address (SkerryAccount *self, GError **error);
gboolean skerry_account_check_models (SkerryAccount *self, GError **error);
gboolean skerry_account_check_key (SkerryAccount *self, GError **error);
gboolean skerry_account_check_context_size (SkerryAccount *self, GError **error);
/* Like skerry_account_check_models(), but there may be none. */
gboolean skerry_account_tidy_models (SkerryAccount *self, GError **error);
/* One line of at most 256 characters, without braces. */
gboolean skerry_is_model_name (const char *text);
/* Says that its server lists no model that could be used, and what to do. */
gboolean skerry_account_fail_without_models (const SkerryAccount *self, GError **error);
/* Adds "/v1", or what its API has instead, to an address of the user's own. FALSE if that has a version already. */
gboolean skerry_account_add_version (SkerryAccount *self);

const char *skerry_account_get_title (const SkerryAccount *self);
const char *skerry_account_get_base_url (const SkerryAccount *self);
/* @path as an agent asks for it, without what the address has already. */
const char *skerry_account_trim_path (const SkerryAccount *self, const char *path);
/* The address below which @path, such as "/messages", is asked for. It is on the same host. */
const char *skerry_account_get_base_url_for (const SkerryAccount *self, const char *path);
/* The provider whose prices apply, by ID or by address, or NULL. */
const SkerryProvider *skerry_account_get_priced_provider (const SkerryAccount *self);
const char *skerry_account_get_default_model (const SkerryAccount *self);
SkerryProviderDialect skerry_account_get_dialect (const SkerryAccount *self);
/* FALSE for an address of the user's own, which may well have no key. */
gboolean skerry_account_needs_key (const SkerryAccount *self);
/* The key's name in the keyring. It holds the address, so a key is never found for another one. */
char *skerry_account_dup_key_name (const SkerryAccount *self);
