#pragma once

#include "net/http/skerry-tls-server.h"

#include <gio/gio.h>

/* A certificate authority of one sandbox's own, with which the gateway ends TLS for some hosts. Only that sandbox
 * trusts it. Its key is in a file of the user's data folder and never goes inside. It lasts as long as the sandbox,
 * because programs read their authorities only once. An object belongs to whoever opened it, on one thread at a time.
 */
#define SKERRY_TYPE_AUTHORITY (skerry_authority_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAuthority, skerry_authority, SKERRY, AUTHORITY, GObject)

/* Blocks. The authority of the sandbox with the ID @sandbox_id, which is made if there is none or it is damaged. */
SkerryAuthority *skerry_authority_open (const char *sandbox_id, GError **error);
void skerry_authority_open_async (const char *sandbox_id, GCancellable *cancellable, GAsyncReadyCallback callback,
                                  gpointer user_data);
SkerryAuthority *skerry_authority_open_finish (GAsyncResult *result, GError **error);
/* Blocks. For a sandbox that is removed. */
void skerry_authority_delete (const char *sandbox_id);

/* The certificate that the sandbox must trust, as PEM. */
const char *skerry_authority_get_certificate (SkerryAuthority *self);
/* A certificate for @host, which is a name or an address. It is borrowed until the next call. */
SkerryTlsIdentity *skerry_authority_issue (SkerryAuthority *self, const char *host, GError **error);
