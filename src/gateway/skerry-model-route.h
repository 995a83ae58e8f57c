#pragma once

#include "base/skerry-secret-source.h"
#include "gateway/providers/skerry-account.h"
#include "net/http/skerry-http-request.h"
#include "store/skerry-keyring.h"

/* Sends @request to the provider that @path ("ID/rest") names among @accounts, with the key that @owner has for it, and
 * without the secrets of @secret_source, which may be NULL. */
void skerry_model_route_serve (SkerryHttpRequest *request, const char *path, GPtrArray *accounts,
                               SkerryKeyring *keyring, const char *owner, SkerrySecretSource *secret_source);

/* Whether @rest, appended to an address, stays below it however a server decodes it. */
gboolean skerry_model_route_path_is_safe (const char *rest);
