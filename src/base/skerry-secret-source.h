#pragma once

#include <gio/gio.h>

#include "base/skerry-masker.h"

/* The secrets to keep out of one sandbox's conversation with its model. They are looked up on a worker when they are
 * first wanted, and then kept, so that asking again costs nothing. A failure is not kept. The sandbox owns it and
 * shares it with its gateway and its agent, on the main thread.
 *
 * Signal "found", when a lookup has succeeded. */
#define SKERRY_TYPE_SECRET_SOURCE (skerry_secret_source_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySecretSource, skerry_secret_source, SKERRY, SECRET_SOURCE, GObject)

/* Blocks. Called on a worker. */
typedef SkerrySecrets *(*SkerrySecretLookupFunc) (GObject *keeper, const char *holder, GError **error);

SkerrySecretSource *skerry_secret_source_new (SkerrySecretLookupFunc lookup, GObject *keeper, const char *holder);
/* Call this when the holder may have been given more. A lookup that is under way starts again. */
void skerry_secret_source_forget (SkerrySecretSource *self);

/* As skerry_secrets_new_for_conversation() makes them, or NULL if they must be looked up first. */
SkerrySecrets *skerry_secret_source_peek (SkerrySecretSource *self);
/* Callers that come while a lookup is under way share it, so that a locked keyring asks for its password once. */
void skerry_secret_source_lookup_async (SkerrySecretSource *self, GCancellable *cancellable,
                                        GAsyncReadyCallback callback, gpointer user_data);
SkerrySecrets *skerry_secret_source_lookup_finish (SkerrySecretSource *self, GAsyncResult *result, GError **error);
