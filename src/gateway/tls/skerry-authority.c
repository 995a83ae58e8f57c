#include "config.h"

#include "gateway/tls/skerry-authority.h"

#include "base/skerry-paths.h"
#include "base/skerry-thread.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>

/* A sandbox's clock may be another machine's, or a test's, so certificates hold from the year 2000 and never expire. */
#define VALID_FROM ((time_t) 946684800)
#define NO_EXPIRY ((time_t) -1)
#define MAX_COMMON_NAME 64
#define MAX_ISSUED 64
#define KEY_ID_SIZE 20
#define SERIAL_SIZE 16

struct _SkerryAuthority
{
  GObject parent_instance;

  gnutls_x509_privkey_t key;
  gnutls_x509_crt_t certificate;
  char *pem;
  GHashTable *issued; /* SkerryTlsIdentity, by host. */
};

G_DEFINE_FINAL_TYPE (SkerryAuthority, skerry_authority, G_TYPE_OBJECT)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gnutls_x509_privkey_t, gnutls_x509_privkey_deinit, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gnutls_x509_crt_t, gnutls_x509_crt_deinit, NULL)

/* Two threads that open a new sandbox's authority must get the same one. */
G_LOCK_DEFINE_STATIC (files);

static void
skerry_authority_finalize (GObject *object)
{
  SkerryAuthority *self = SKERRY_AUTHORITY (object);

  g_clear_pointer (&self->key, gnutls_x509_privkey_deinit);
  g_clear_pointer (&self->certificate, gnutls_x509_crt_deinit);
  g_free (self->pem);
  g_hash_table_unref (self->issued);
  G_OBJECT_CLASS (skerry_authority_parent_class)->finalize (object);
}

static void
skerry_authority_class_init (SkerryAuthorityClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_authority_finalize;
}

static void
skerry_authority_init (SkerryAuthority *self)
{
  self->issued = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_tls_identity_unref);
}

/* The functions below that return an int give GnuTLS's status: 0, or a negative error. In a chain of calls joined by
 * ?:, the first failure ends the chain. */

static gboolean
check (int status, GError **error)
{
  if (status < 0)
    g_set_error (error, G_TLS_ERROR, G_TLS_ERROR_MISC, _ ("Could not make a certificate for the sandbox: %s"),
                 gnutls_strerror (status));
  return status >= 0;
}

static int
make_key (gnutls_x509_privkey_t *key)
{
  return gnutls_x509_privkey_init (key)
             ?: gnutls_x509_privkey_generate (*key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS (GNUTLS_ECC_CURVE_SECP256R1),
                                              0);
}

static int
set_random_serial (gnutls_x509_crt_t certificate)
{
  guint8 serial[SERIAL_SIZE] = { 1 }; /* Strict readers want it positive, and without a leading zero. */

  return gnutls_rnd (GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1)
             ?: gnutls_x509_crt_set_serial (certificate, serial, sizeof serial);
}

/* Python's strict checks want the keys' identifiers and uses to be stated. */
static int
begin_certificate (gnutls_x509_crt_t *made, gnutls_x509_privkey_t key, const char *name, guint usage)
{
  guint8 id[KEY_ID_SIZE];
  size_t size = sizeof id;
  int status = gnutls_x509_crt_init (made);

  status = status ?: gnutls_x509_crt_set_version (*made, 3);
  status = status ?: set_random_serial (*made);
  status = status ?: gnutls_x509_crt_set_activation_time (*made, VALID_FROM);
  status = status ?: gnutls_x509_crt_set_expiration_time (*made, NO_EXPIRY);
  status = status ?: gnutls_x509_crt_set_dn_by_oid (*made, GNUTLS_OID_X520_COMMON_NAME, 0, name, strlen (name));
  status = status ?: gnutls_x509_crt_set_key (*made, key);
  status = status ?: gnutls_x509_crt_set_key_usage (*made, usage);
  status = status ?: gnutls_x509_crt_get_key_id (*made, GNUTLS_KEYID_USE_SHA1, id, &size);
  return status ?: gnutls_x509_crt_set_subject_key_id (*made, id, size);
}

static int
sign (SkerryAuthority *self, gnutls_x509_crt_t certificate)
{
  guint8 id[KEY_ID_SIZE];
  size_t size = sizeof id;
  int status = gnutls_x509_crt_get_key_id (self->certificate, GNUTLS_KEYID_USE_SHA1, id, &size);

  status = status ?: gnutls_x509_crt_set_authority_key_id (certificate, id, size);
  return status ?: gnutls_x509_crt_sign2 (certificate, self->certificate, self->key, GNUTLS_DIG_SHA256, 0);
}

static char *
take_text (gnutls_datum_t *datum)
{
  char *text = g_strndup ((const char *) datum->data, datum->size);

  gnutls_free (datum->data);
  return text;
}

/* The key and the certificate of a new authority, as PEM. */
static char *
make (GError **error)
{
  g_autoptr (SkerryAuthority) self = g_object_new (SKERRY_TYPE_AUTHORITY, NULL);
  g_autofree char *name = g_strdup_printf ("Skerry sandbox authority %08x", g_random_int ());
  gnutls_datum_t key = { 0 };
  gnutls_datum_t certificate = { 0 };
  int status = make_key (&self->key);

  status =
      status ?: begin_certificate (&self->certificate, self->key, name, GNUTLS_KEY_KEY_CERT_SIGN | GNUTLS_KEY_CRL_SIGN);
  status = status ?: gnutls_x509_crt_set_basic_constraints (self->certificate, TRUE, 0);
  status = status ?: sign (self, self->certificate);
  status = status ?: gnutls_x509_privkey_export2 (self->key, GNUTLS_X509_FMT_PEM, &key);
  status = status ?: gnutls_x509_crt_export2 (self->certificate, GNUTLS_X509_FMT_PEM, &certificate);

  g_autofree char *key_text = take_text (&key);
  g_autofree char *certificate_text = take_text (&certificate);

  return check (status, error) ? g_strconcat (key_text, certificate_text, NULL) : NULL;
}

static SkerryAuthority *
parse (const char *text, GError **error)
{
  g_autoptr (SkerryAuthority) self = g_object_new (SKERRY_TYPE_AUTHORITY, NULL);
  gnutls_datum_t whole = { (guint8 *) text, strlen (text) };
  gnutls_datum_t certificate = { 0 };
  int status = gnutls_x509_privkey_init (&self->key);

  status = status ?: gnutls_x509_privkey_import (self->key, &whole, GNUTLS_X509_FMT_PEM);
  status = status ?: gnutls_x509_crt_init (&self->certificate);
  status = status ?: gnutls_x509_crt_import (self->certificate, &whole, GNUTLS_X509_FMT_PEM);
  status = status ?: gnutls_x509_crt_export2 (self->certificate, GNUTLS_X509_FMT_PEM, &certificate);
  self->pem = take_text (&certificate);
  return check (status, error) ? g_steal_pointer (&self) : NULL;
}

static char *
dup_path (const char *sandbox_id)
{
  g_autofree char *escaped = g_uri_escape_string (sandbox_id, NULL, FALSE);
  g_autofree char *name = g_strconcat (escaped, ".pem", NULL);

  return skerry_data_path ("authorities", name, NULL);
}

/* Blocks. */
static SkerryAuthority *
read_or_make (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *stored = NULL;
  g_autoptr (GError) failure = NULL;

  if (g_file_get_contents (path, &stored, NULL, &failure))
    {
      SkerryAuthority *self = parse (stored, NULL);

      if (self != NULL)
        return self;
      g_message ("Replacing the damaged authority %s", path);
    }
  else if (!g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  g_autofree char *text = make (error);

  if (text == NULL)
    return NULL;
  /* If this fails, so does the next step, which says why. */
  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
    return NULL;
  return parse (text, error);
}

SkerryAuthority *
skerry_authority_open (const char *sandbox_id, GError **error)
{
  g_autofree char *path = dup_path (sandbox_id);

  G_LOCK (files);
  SkerryAuthority *self = read_or_make (path, error);
  G_UNLOCK (files);
  return self;
}

static void
open_in_thread (GTask *task, gpointer source, gpointer sandbox_id, GCancellable *cancellable)
{
  GError *error = NULL;
  SkerryAuthority *self = NULL;

  if (!g_cancellable_set_error_if_cancelled (cancellable, &error))
    self = skerry_authority_open (sandbox_id, &error);
  skerry_task_return (task, self, g_object_unref, error);
}

void
skerry_authority_open_async (const char *sandbox_id, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_authority_open_async);
  g_task_set_task_data (task, g_strdup (sandbox_id), g_free);
  skerry_task_run_in_thread (task, open_in_thread);
}

SkerryAuthority *
skerry_authority_open_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_authority_delete (const char *sandbox_id)
{
  g_autofree char *path = dup_path (sandbox_id);

  if (g_unlink (path) != 0 && errno != ENOENT)
    g_message ("Could not remove %s: %s", path, g_strerror (errno));
}

const char *
skerry_authority_get_certificate (SkerryAuthority *self)
{
  return self->pem;
}

static int
set_host (gnutls_x509_crt_t certificate, const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address == NULL)
    return gnutls_x509_crt_set_subject_alt_name (certificate, GNUTLS_SAN_DNSNAME, host, strlen (host), GNUTLS_FSAN_SET);

  int status =
      gnutls_x509_crt_set_subject_alt_name (certificate, GNUTLS_SAN_IPADDRESS, g_inet_address_to_bytes (address),
                                            g_inet_address_get_native_size (address), GNUTLS_FSAN_SET);

  /* Through a proxy, npm gives Node no name for an address, and Node then checks for this one. */
  return status
             ?: gnutls_x509_crt_set_subject_alt_name (certificate, GNUTLS_SAN_DNSNAME, "localhost",
                                                      strlen ("localhost"), GNUTLS_FSAN_APPEND);
}

static gnutls_certificate_credentials_t
issue (SkerryAuthority *self, const char *host, GError **error)
{
  g_auto (gnutls_x509_privkey_t) key = NULL;
  g_auto (gnutls_x509_crt_t) certificate = NULL;
  g_autofree char *name = g_strndup (host, MAX_COMMON_NAME);
  gnutls_certificate_credentials_t credentials = NULL;
  int status = make_key (&key);

  status = status ?: begin_certificate (&certificate, key, name, GNUTLS_KEY_DIGITAL_SIGNATURE);
  status = status ?: gnutls_x509_crt_set_basic_constraints (certificate, FALSE, -1);
  status = status ?: gnutls_x509_crt_set_key_purpose_oid (certificate, GNUTLS_KP_TLS_WWW_SERVER, FALSE);
  status = status ?: set_host (certificate, host);
  status = status ?: sign (self, certificate);
  status = status ?: gnutls_certificate_allocate_credentials (&credentials);
  status = status ?: gnutls_certificate_set_x509_key (credentials, &certificate, 1, key);
  if (!check (status, error))
    g_clear_pointer (&credentials, gnutls_certificate_free_credentials);
  return credentials;
}

SkerryTlsIdentity *
skerry_authority_issue (SkerryAuthority *self, const char *host, GError **error)
{
  SkerryTlsIdentity *identity = g_hash_table_lookup (self->issued, host);
  gnutls_certificate_credentials_t credentials = identity == NULL ? issue (self, host, error) : NULL;

  if (credentials == NULL)
    return identity;
  if (g_hash_table_size (self->issued) == MAX_ISSUED)
    g_hash_table_remove_all (self->issued);
  identity = skerry_tls_identity_new (credentials);
  g_hash_table_insert (self->issued, g_strdup (host), identity);
  return identity;
}
