#include "net/http/skerry-tls-server.h"

#include <errno.h>

#define RECORD_SIZE ((gsize) 16 * 1024)
#define PROTOCOL "http/1.1"

struct _SkerryTlsIdentity
{
  gnutls_certificate_credentials_t credentials;
};

SkerryTlsIdentity *
skerry_tls_identity_new (gnutls_certificate_credentials_t credentials)
{
  SkerryTlsIdentity *self = g_rc_box_new (SkerryTlsIdentity);

  self->credentials = credentials;
  return self;
}

SkerryTlsIdentity *
skerry_tls_identity_ref (SkerryTlsIdentity *self)
{
  return g_rc_box_acquire (self);
}

static void
identity_clear (gpointer data)
{
  gnutls_certificate_free_credentials (((SkerryTlsIdentity *) data)->credentials);
}

void
skerry_tls_identity_unref (SkerryTlsIdentity *self)
{
  g_rc_box_release_full (self, identity_clear);
}

static ssize_t
pull (gnutls_transport_ptr_t transport, void *data, size_t size)
{
  SkerryTlsServer *self = transport;
  gsize count = MIN (size, self->input.length);

  if (count == 0)
    {
      gnutls_transport_set_errno (self->session, EAGAIN);
      return -1;
    }
  memcpy (data, self->input.data + self->input.start, count);
  skerry_buffer_consume (&self->input, count);
  return (ssize_t) count;
}

static ssize_t
push (gnutls_transport_ptr_t transport, const void *data, size_t size)
{
  skerry_buffer_append (&((SkerryTlsServer *) transport)->output, data, size);
  return (ssize_t) size;
}

static void
fail (SkerryTlsServer *self, int status)
{
  g_debug ("TLS with a client failed: %s", gnutls_strerror (status));
  if (self->session != NULL)
    gnutls_alert_send_appropriate (self->session, status);
  self->input_ended = TRUE;
  self->output_ended = TRUE;
}

SkerryTlsServer *
skerry_tls_server_new (SkerryTlsIdentity *identity)
{
  static const gnutls_datum_t protocol = { (guint8 *) PROTOCOL, sizeof PROTOCOL - 1 };
  SkerryTlsServer *self = g_new0 (SkerryTlsServer, 1);
  int status = gnutls_init (&self->session, GNUTLS_SERVER | GNUTLS_NONBLOCK);

  self->identity = skerry_tls_identity_ref (identity);
  if (status < 0)
    self->session = NULL;
  else
    {
      gnutls_transport_set_ptr (self->session, self);
      gnutls_transport_set_pull_function (self->session, pull);
      gnutls_transport_set_push_function (self->session, push);
      gnutls_handshake_set_timeout (self->session, 0);
    }
  status = status ?: gnutls_set_default_priority (self->session);
  status = status ?: gnutls_credentials_set (self->session, GNUTLS_CRD_CERTIFICATE, identity->credentials);
  status = status ?: gnutls_alpn_set_protocols (self->session, &protocol, 1, 0);
  if (status < 0)
    fail (self, status);
  return self;
}

void
skerry_tls_server_free (SkerryTlsServer *self)
{
  g_clear_pointer (&self->session, gnutls_deinit);
  skerry_tls_identity_unref (self->identity);
  skerry_buffer_clear (&self->input);
  skerry_buffer_clear (&self->output);
  g_free (self);
}

/* Gives GnuTLS's status, or how many bytes it has added to @plain. */
static ssize_t
take_step (SkerryTlsServer *self, SkerryBuffer *plain)
{
  if (!self->is_established)
    {
      int status = gnutls_handshake (self->session);

      self->is_established = status == 0;
      return status;
    }

  ssize_t count = gnutls_record_recv (self->session, skerry_buffer_reserve (plain, RECORD_SIZE), RECORD_SIZE);

  plain->length += MAX (count, 0);
  self->input_ended = count == 0;
  return count;
}

void
skerry_tls_server_decrypt (SkerryTlsServer *self, SkerryBuffer *plain)
{
  while (!self->input_ended)
    {
      ssize_t status = take_step (self, plain);

      /* GnuTLS also asks for another call after a message that has no data, with input left. */
      if (status == GNUTLS_E_AGAIN && self->input.length == 0)
        return;
      if (status < 0 && status != GNUTLS_E_AGAIN && status != GNUTLS_E_WARNING_ALERT_RECEIVED)
        fail (self, (int) status);
    }
}

void
skerry_tls_server_encrypt (SkerryTlsServer *self, SkerryBuffer *plain, gboolean is_last)
{
  while (plain->length > 0 && self->is_established && !self->output_ended)
    {
      ssize_t count = gnutls_record_send (self->session, plain->data + plain->start, plain->length);

      if (count < 0)
        fail (self, (int) count);
      skerry_buffer_consume (plain, MAX (count, 0));
    }
  skerry_buffer_consume (plain, plain->length);

  if (is_last && self->is_established && !self->output_ended)
    {
      gnutls_bye (self->session, GNUTLS_SHUT_WR);
      self->output_ended = TRUE;
    }
}
