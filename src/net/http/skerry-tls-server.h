#pragma once

#include "relay/skerry-buffer.h"

#include <glib.h>
#include <gnutls/gnutls.h>

/* The first byte that a TLS client sends. */
#define SKERRY_TLS_HANDSHAKE 0x16

/* A certificate with its key. It never changes, and connections share it. */
typedef struct _SkerryTlsIdentity SkerryTlsIdentity;

/* Takes @credentials. */
SkerryTlsIdentity *skerry_tls_identity_new (gnutls_certificate_credentials_t credentials);
SkerryTlsIdentity *skerry_tls_identity_ref (SkerryTlsIdentity *self);
void skerry_tls_identity_unref (SkerryTlsIdentity *self);

/* The server's end of TLS for HTTP/1.1, as a filter between buffers. A SkerryBufferedStream owns it, and moves the
 * encrypted bytes. GIO's would not do: it cannot begin with bytes that were read already, and shakes hands in a thread.
 */
typedef struct
{
  SkerryBuffer input; /* Encrypted, as is the next. */
  SkerryBuffer output;
  gboolean input_ended; /* The client said goodbye, or the connection failed. */

  /* Private */
  gnutls_session_t session;
  SkerryTlsIdentity *identity;
  gboolean is_established;
  gboolean output_ended;
} SkerryTlsServer;

SkerryTlsServer *skerry_tls_server_new (SkerryTlsIdentity *identity);
void skerry_tls_server_free (SkerryTlsServer *self);

/* Consumes the input, and appends what it says to @plain. */
void skerry_tls_server_decrypt (SkerryTlsServer *self, SkerryBuffer *plain);
/* Consumes @plain into the output, and says goodbye after it if @is_last. */
void skerry_tls_server_encrypt (SkerryTlsServer *self, SkerryBuffer *plain, gboolean is_last);
