#include "container/skerry-trust.h"

#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "environment/skerry-certificates.h"
#include "environment/skerry-dockerfile.h"
#include "gateway/tls/skerry-authority.h"

/* Where each family of systems has its authorities. Alpine and Wolfi do as Debian does. */
static const struct
{
  const char *bundle;
  const char *java;
} systems[] = {
  { SKERRY_SYSTEM_AUTHORITIES, "/etc/ssl/certs/java/cacerts" },
  { "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/pki/ca-trust/extracted/java/cacerts" },
  { "/etc/ca-certificates/extracted/tls-ca-bundle.pem", "/etc/ca-certificates/extracted/java-cacerts.jks" },
  { "/var/lib/ca-certificates/ca-bundle.pem", "/var/lib/ca-certificates/java-cacerts" },
};

/* Skerry sets these, in place of the image's. */
static const char *const own_variables[] = {
  "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "DENO_CERT", NULL,
};
/* Skerry leaves these alone, because they would override the user's configuration files. An image may set them. */
static const char *const other_variables[] = {
  "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "NPM_CONFIG_CAFILE", "npm_config_cafile", NULL,
};

typedef struct
{
  SkerryRuntime *runtime;
  const char *container;
  GStrv environment;            /* The image's. */
  SkerryCertificates *wanted;   /* What every store should have. */
  SkerryCertificates *previous; /* What Skerry added before, in the build or at a start. */
  GArray *files;
} Update;

void
skerry_trust_add_variables (SkerryContainerSpec *container)
{
  for (const char *const *name = own_variables; *name != NULL; name++)
    skerry_container_spec_set_variable (container, *name, SKERRY_SYSTEM_AUTHORITIES);
  /* So that a NODE_EXTRA_CA_CERTS of the user's own adds to these rather than replacing them. */
  skerry_container_spec_set_variable (container, "NODE_USE_SYSTEM_CA", "1");
  /* Node then complains at each start if the folder that it was built with is missing. */
  skerry_container_spec_set_variable (container, "SSL_CERT_DIR", "/etc/ssl/certs");
}

static void
entry_clear (gpointer data)
{
  SkerryTarEntry *entry = data;

  g_free ((char *) entry->path);
  g_bytes_unref (entry->content);
}

/* Takes @content. */
static void
add_file (Update *self, const char *path, GBytes *content)
{
  SkerryTarEntry entry = { g_strdup (path), S_IFREG | 0644, content };

  g_array_append_val (self->files, entry);
}

/* Blocks. A file that is missing leaves @text NULL. */
static gboolean
read_text (Update *self, const char *path, char **text, GError **error)
{
  g_autoptr (GBytes) content = NULL;

  if (!skerry_runtime_read_file (self->runtime, self->container, path, &content, error))
    return FALSE;
  if (content != NULL)
    *text = g_strndup (g_bytes_get_data (content, NULL) ?: "", g_bytes_get_size (content));
  return TRUE;
}

/* Puts a new section in place of the old ones in @text, and adds the file's other certificates to @own. */
static void
update_bundle (Update *self, const char *path, const char *text, SkerryCertificates *own)
{
  g_autofree char *rest = skerry_certificates_take_sections (self->previous, text);
  g_autoptr (SkerryCertificates) missing = skerry_certificates_new ();

  skerry_certificates_add_pem (own, rest);
  skerry_certificates_add_all (missing, self->wanted);
  skerry_certificates_remove_all (missing, own);

  g_autofree char *section = skerry_certificates_dup_section (missing);
  g_autoptr (GString) updated = g_string_append (g_string_new (rest), section);

  if (!g_str_equal (updated->str, text))
    add_file (self, path, g_string_free_to_bytes (g_steal_pointer (&updated)));
}

/* Whether a path that the image names is in the image. The mounts are the user's, and are never written to. */
static gboolean
is_in_image (const char *path)
{
  g_autofree char *canonical = path != NULL && g_path_is_absolute (path) ? g_canonicalize_filename (path, NULL) : NULL;

  return canonical != NULL && (skerry_path_is_below (canonical, "/etc") || skerry_path_is_below (canonical, "/usr") ||
                               skerry_path_is_below (canonical, "/opt"));
}

/* Blocks. Carries over what the image trusts through the variables that Skerry replaces. */
static gboolean
want_replaced_files (Update *self, GError **error)
{
  for (const char *const *name = own_variables; *name != NULL; name++)
    {
      const char *path = g_environ_getenv (self->environment, *name);
      g_autofree char *text = NULL;

      if (path == NULL || !g_path_is_absolute (path) || g_str_equal (path, SKERRY_SYSTEM_AUTHORITIES))
        continue;
      if (!read_text (self, path, &text, error))
        return FALSE;

      g_autofree char *rest = skerry_certificates_take_sections (self->previous, text ?: "");

      skerry_certificates_add_pem (self->wanted, rest);
    }
  return TRUE;
}

/* Blocks. */
static gboolean
update_named_files (Update *self, GError **error)
{
  for (const char *const *name = other_variables; *name != NULL; name++)
    {
      const char *path = g_environ_getenv (self->environment, *name);
      g_autoptr (SkerryCertificates) own = skerry_certificates_new ();
      g_autofree char *text = NULL;

      if (!is_in_image (path) || g_str_equal (path, SKERRY_SYSTEM_AUTHORITIES))
        continue;
      if (!read_text (self, path, &text, error))
        return FALSE;
      /* Writing the file would let everybody read it. */
      if (text != NULL && strstr (text, "PRIVATE KEY") == NULL)
        update_bundle (self, path, text, own);
    }
  return TRUE;
}

/* Blocks. A Java store has no comments, so the PEM files say which of its certificates are Skerry's. One that cannot be
 * read is left as it is. */
static gboolean
update_java (Update *self, const char *path, gboolean *found, GError **error)
{
  g_autoptr (SkerryCertificates) certificates = skerry_certificates_new ();
  g_autoptr (GBytes) store = NULL;

  if (!skerry_runtime_read_file (self->runtime, self->container, path, &store, error))
    return FALSE;
  *found = store != NULL && skerry_certificates_add_java (certificates, store);
  if (!*found)
    return TRUE;

  skerry_certificates_remove_all (certificates, self->previous);
  skerry_certificates_add_all (certificates, self->wanted);
  add_file (self, path, skerry_certificates_to_java (certificates));
  return TRUE;
}

/* Blocks. A JDK that is not the system's package has a store of its own, which Java 8 keeps a folder deeper. */
static gboolean
update_java_stores (Update *self, const char *system_store, GError **error)
{
  const char *home = g_environ_getenv (self->environment, "JAVA_HOME");
  gboolean found = FALSE;

  if (!update_java (self, system_store, &found, error))
    return FALSE;
  if (!is_in_image (home))
    return TRUE;

  g_autofree char *store = g_build_filename (home, "lib/security/cacerts", NULL);
  g_autofree char *old_store = g_build_filename (home, "jre/lib/security/cacerts", NULL);

  return update_java (self, store, &found, error) && (found || update_java (self, old_store, &found, error));
}

/* Blocks. */
static gboolean
update (Update *self, GError **error)
{
  g_autoptr (SkerryCertificates) own = skerry_certificates_new ();
  g_autofree char *text = NULL;
  gsize system = 0;

  if (!want_replaced_files (self, error))
    return FALSE;
  for (gsize i = 0; text == NULL && i < G_N_ELEMENTS (systems); i++)
    {
      if (!read_text (self, systems[i].bundle, &text, error))
        return FALSE;
      if (text != NULL)
        system = i;
    }

  update_bundle (self, systems[system].bundle, text ?: "", own);
  /* All stores are written together, so the others are up to date if this one is. */
  if (self->files->len == 0)
    return TRUE;

  /* The variables name Debian's file on every system. */
  SkerryTarEntry bundle = g_array_index (self->files, SkerryTarEntry, 0);
  char *section = skerry_certificates_dup_section (self->wanted);

  if (system != 0)
    add_file (self, SKERRY_SYSTEM_AUTHORITIES, g_bytes_ref (bundle.content));
  /* Go and Node read this one too, through the link that Debian makes to it in a build. */
  add_file (self, SKERRY_ADDED_AUTHORITIES, g_bytes_new_take (section, strlen (section)));
  if (!update_named_files (self, error))
    return FALSE;
  skerry_certificates_add_all (self->wanted, own);
  if (!update_java_stores (self, systems[system].java, error))
    return FALSE;

  /* The file that tells goes last, so that an upload that is cut short is done again. */
  add_file (self, bundle.path, g_bytes_ref (bundle.content));
  g_array_remove_index (self->files, 0);
  return TRUE;
}

GArray *
skerry_trust_list_files (SkerryRuntime *runtime, const char *container, const char *sandbox_id, GError **error)
{
  g_autoptr (SkerryAuthority) authority = skerry_authority_open (sandbox_id, error);

  if (authority == NULL)
    return NULL;

  g_auto (GStrv) environment = skerry_runtime_dup_image_environment (runtime, container, error);

  if (environment == NULL)
    return NULL;

  g_autoptr (SkerryCertificates) wanted = skerry_certificates_load_system ();
  g_autoptr (SkerryCertificates) previous = skerry_certificates_new ();
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  Update state = { runtime, container, environment, wanted, previous, files };

  g_array_set_clear_func (files, entry_clear);
  skerry_certificates_add_pem (wanted, skerry_authority_get_certificate (authority));
  return update (&state, error) ? g_steal_pointer (&files) : NULL;
}
