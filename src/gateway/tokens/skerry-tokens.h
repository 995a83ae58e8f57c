#pragma once

#include "gateway/tokens/skerry-credential.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* The tokens of one sandbox or profile: a GListModel of SkerryToken, sorted by address. The store has the list, and the
 * keyring has the values. It emits "changed" after any change to it or to the tokens that it inherits, a new value
 * included. Its sandbox or profile owns it, on the main thread. */
#define SKERRY_TYPE_TOKENS (skerry_tokens_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTokens, skerry_tokens, SKERRY, TOKENS, GObject)

/* A sandbox's record and values are deleted with its other records and its keys. */
SkerryTokens *skerry_tokens_new_for_sandbox (SkerryStore *store, SkerryKeyring *keyring, const char *id);
SkerryTokens *skerry_tokens_new_for_profile (SkerryStore *store, SkerryKeyring *keyring, const char *id);
/* Blocks. Gives a sandbox that is being made the SkerryCredential in @credentials. With @hold, their values stay in
 * memory until Skerry quits, for a session without a keyring. */
gboolean skerry_tokens_give_sandbox (SkerryStore *store, SkerryKeyring *keyring, const char *id, GPtrArray *credentials,
                                     gboolean hold, GError **error);
/* Blocks. For a profile that is being deleted. A locked keyring does not hold it up. */
gboolean skerry_tokens_forget_profile (SkerryStore *store, SkerryKeyring *keyring, const char *id, GError **error);

/* The tokens of the sandbox's profile, or NULL. They hold where none of its own is as specific. */
void skerry_tokens_set_inherited (SkerryTokens *self, SkerryTokens *inherited);
SkerryTokens *skerry_tokens_get_inherited (SkerryTokens *self);

/* Whether there is no token, its own or inherited. @self may be NULL. */
gboolean skerry_tokens_is_empty (SkerryTokens *self);
/* Whether any token is for that host, whatever its path. @host is as skerry_host_parse() gives it. */
gboolean skerry_tokens_has_host (SkerryTokens *self, const char *host, guint16 port);
/* The token with the longest path that covers @target, or NULL. Take a reference to keep it. */
SkerryToken *skerry_tokens_match (SkerryTokens *self, const char *host, guint16 port, const char *target);

/* The value of a token that the above gave. It fails with SKERRY_ERROR_KEYRING, or with SKERRY_ERROR_NOT_FOUND if the
 * value is gone. */
void skerry_tokens_lookup_async (SkerryTokens *self, SkerryToken *token, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
char *skerry_tokens_lookup_finish (SkerryTokens *self, GAsyncResult *result, GError **error);

/* Adds @token, in place of one with its address. @value is as the user pasted it; NULL keeps that of the old token. */
void skerry_tokens_set_async (SkerryTokens *self, SkerryToken *token, const char *value, GAsyncReadyCallback callback,
                              gpointer user_data);
/* @address is in any spelling. */
void skerry_tokens_remove_async (SkerryTokens *self, const char *address, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* Finishes either of those two, which take effect in the order in which they were called. */
gboolean skerry_tokens_change_finish (SkerryTokens *self, GAsyncResult *result, GError **error);
