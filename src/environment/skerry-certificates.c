#include "environment/skerry-certificates.h"

#include <gio/gio.h>
#include <gnutls/x509.h>

#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"
#define PEM_LINE 64
#define SECTION_BEGIN "\n# Added by Skerry\n"
#define SECTION_END "# End of what Skerry added\n"

#define JKS_MAGIC 0xfeedfeed
#define JKS_VERSION 2
#define JKS_TRUSTED_ENTRY 2
#define JKS_PASSWORD "changeit"
#define JKS_SALT "Mighty Aphrodite"
#define SHA1_SIZE 20

/* A DER sequence with a length of two bytes, as any certificate is. */
#define DER_SEQUENCE "\x30\x82"
#define DER_HEAD 4

struct _SkerryCertificates
{
  GTree *all; /* The keys are GBytes, in DER. */
};

static int
compare (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return g_bytes_compare (a, b);
}

SkerryCertificates *
skerry_certificates_new (void)
{
  SkerryCertificates *self = g_new (SkerryCertificates, 1);

  self->all = g_tree_new_full (compare, NULL, (GDestroyNotify) g_bytes_unref, NULL);
  return self;
}

void
skerry_certificates_free (SkerryCertificates *self)
{
  g_tree_unref (self->all);
  g_free (self);
}

SkerryCertificates *
skerry_certificates_load_system (void)
{
  SkerryCertificates *self = skerry_certificates_new ();
  gnutls_x509_trust_list_t list;
  gnutls_x509_trust_list_iter_t iter = NULL;
  gnutls_x509_crt_t certificate;

  if (gnutls_x509_trust_list_init (&list, 0) < 0)
    return self;
  if (gnutls_x509_trust_list_add_system_trust (list, 0, 0) <= 0)
    g_debug ("This computer trusts no certificate authority");
  while (gnutls_x509_trust_list_iter_get_ca (list, &iter, &certificate) == 0)
    {
      gnutls_datum_t der;

      if (gnutls_x509_crt_export2 (certificate, GNUTLS_X509_FMT_DER, &der) == 0)
        {
          g_tree_insert (self->all, g_bytes_new (der.data, der.size), NULL);
          gnutls_free (der.data);
        }
      gnutls_x509_crt_deinit (certificate);
    }
  gnutls_x509_trust_list_iter_deinit (iter);
  gnutls_x509_trust_list_deinit (list, TRUE);
  return self;
}

/* The size of the certificate with which @data begins, or 0. Java refuses a whole store for one bad entry. */
static gsize
measure (const guint8 *data, gsize available)
{
  if (available < DER_HEAD || memcmp (data, DER_SEQUENCE, strlen (DER_SEQUENCE)) != 0)
    return 0;

  gnutls_datum_t der = { (guint8 *) data, DER_HEAD + ((guint) data[2] << 8 | data[3]) };
  gnutls_x509_crt_t certificate;

  if (der.size > available || gnutls_x509_crt_init (&certificate) < 0)
    return 0;

  gboolean valid = gnutls_x509_crt_import (certificate, &der, GNUTLS_X509_FMT_DER) == 0;

  gnutls_x509_crt_deinit (certificate);
  return valid ? der.size : 0;
}

void
skerry_certificates_add_pem (SkerryCertificates *self, const char *text)
{
  g_auto (GStrv) blocks = g_strsplit (text, PEM_BEGIN, -1);

  for (guint i = 1; blocks[0] != NULL && blocks[i] != NULL; i++)
    {
      const char *end = strstr (blocks[i], PEM_END);
      g_autofree char *encoded = g_strndup (blocks[i], end != NULL ? end - blocks[i] : 0);
      gsize size = 0;
      guint8 *data = g_base64_decode (encoded, &size);
      g_autoptr (GBytes) der = g_bytes_new_take (data, size);

      if (size > 0 && !g_tree_lookup_extended (self->all, der, NULL, NULL) && measure (data, size) == size)
        g_tree_insert (self->all, g_steal_pointer (&der), NULL);
    }
}

/* Both formats have each certificate in one piece, so neither has to be understood. */
gboolean
skerry_certificates_add_java (SkerryCertificates *self, GBytes *store)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (store, &length);
  gboolean found = FALSE;

  for (gsize at = 0; at < length;)
    {
      gsize size = measure (data + at, length - at);

      if (size > 0)
        g_tree_insert (self->all, g_bytes_new (data + at, size), NULL);
      found |= size > 0;
      at += MAX (size, 1);
    }
  return found;
}

void
skerry_certificates_add_all (SkerryCertificates *self, const SkerryCertificates *other)
{
  for (GTreeNode *node = g_tree_node_first (other->all); node != NULL; node = g_tree_node_next (node))
    g_tree_insert (self->all, g_bytes_ref (g_tree_node_key (node)), NULL);
}

void
skerry_certificates_remove_all (SkerryCertificates *self, const SkerryCertificates *other)
{
  for (GTreeNode *node = g_tree_node_first (other->all); node != NULL; node = g_tree_node_next (node))
    g_tree_remove (self->all, g_tree_node_key (node));
}

char *
skerry_certificates_dup_section (const SkerryCertificates *self)
{
  GString *text = g_string_new (SECTION_BEGIN);

  for (GTreeNode *node = g_tree_node_first (self->all); node != NULL; node = g_tree_node_next (node))
    {
      GBytes *der = g_tree_node_key (node);
      g_autofree char *encoded = g_base64_encode (g_bytes_get_data (der, NULL), g_bytes_get_size (der));
      gsize length = strlen (encoded);

      g_string_append (text, PEM_BEGIN "\n");
      for (gsize at = 0; at < length; at += PEM_LINE)
        g_string_append_c (g_string_append_len (text, encoded + at, (gssize) MIN (PEM_LINE, length - at)), '\n');
      g_string_append (text, PEM_END "\n");
    }
  return g_string_free (g_string_append (text, SECTION_END), FALSE);
}

char *
skerry_certificates_take_sections (SkerryCertificates *self, const char *text)
{
  GString *rest = g_string_new (NULL);
  const char *begin, *end;

  while ((begin = strstr (text, SECTION_BEGIN)) != NULL && (end = strstr (begin, SECTION_END)) != NULL)
    {
      g_autofree char *section = g_strndup (begin, end - begin);

      skerry_certificates_add_pem (self, section);
      g_string_append_len (rest, text, begin - text);
      text = end + strlen (SECTION_END);
    }
  return g_string_free (g_string_append (rest, text), FALSE);
}

static void
put_java_text (GDataOutputStream *stream, const char *text)
{
  g_data_output_stream_put_uint16 (stream, strlen (text), NULL, NULL);
  g_data_output_stream_put_string (stream, text, NULL, NULL);
}

/* The file ends with a digest of the password in UTF-16, a fixed text, and all that is before it. */
static void
put_java_digest (GDataOutputStream *stream, GMemoryOutputStream *memory)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  guint8 digest[SHA1_SIZE];
  gsize size = sizeof digest;

  for (const char *letter = JKS_PASSWORD; *letter != '\0'; letter++)
    g_checksum_update (checksum, (guint8[]){ 0, *letter }, 2);
  g_checksum_update (checksum, (const guint8 *) JKS_SALT, -1);
  g_checksum_update (checksum, g_memory_output_stream_get_data (memory),
                     (gssize) g_memory_output_stream_get_data_size (memory));
  g_checksum_get_digest (checksum, digest, &size);
  g_output_stream_write_all (G_OUTPUT_STREAM (stream), digest, size, NULL, NULL, NULL);
}

GBytes *
skerry_certificates_to_java (const SkerryCertificates *self)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GDataOutputStream) stream = g_data_output_stream_new (memory);

  g_data_output_stream_put_uint32 (stream, JKS_MAGIC, NULL, NULL);
  g_data_output_stream_put_uint32 (stream, JKS_VERSION, NULL, NULL);
  g_data_output_stream_put_uint32 (stream, g_tree_nnodes (self->all), NULL, NULL);
  for (GTreeNode *node = g_tree_node_first (self->all); node != NULL; node = g_tree_node_next (node))
    {
      GBytes *der = g_tree_node_key (node);
      g_autofree char *alias = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, der);

      g_data_output_stream_put_uint32 (stream, JKS_TRUSTED_ENTRY, NULL, NULL);
      put_java_text (stream, alias);
      g_data_output_stream_put_uint64 (stream, 0, NULL, NULL); /* When it was added. */
      put_java_text (stream, "X.509");
      g_data_output_stream_put_uint32 (stream, g_bytes_get_size (der), NULL, NULL);
      g_output_stream_write_bytes (G_OUTPUT_STREAM (stream), der, NULL, NULL);
    }
  put_java_digest (stream, G_MEMORY_OUTPUT_STREAM (memory));
  g_output_stream_close (G_OUTPUT_STREAM (stream), NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}
