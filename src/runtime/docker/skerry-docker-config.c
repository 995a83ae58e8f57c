#include "config.h"

#include "runtime/docker/skerry-docker-config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"

#define HUB "docker.io"
/* The name under which `docker login` stores the above. */
#define HUB_SERVER "https://index.docker.io/v1/"
/* In place of a user name, for a secret that is an identity token. */
#define TOKEN_USER "<token>"
#define MAX_ANSWER ((gsize) 64 * 1024)

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static char *
dup_docker_path (const char *name)
{
  const char *folder = get_variable ("DOCKER_CONFIG");

  return folder != NULL ? g_build_filename (folder, name, NULL)
                        : g_build_filename (g_get_home_dir (), ".docker", name, NULL);
}

/* Blocks. Takes @path. */
static JsonObject *
read_json (char *path)
{
  g_autofree char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  g_free (path);
  return text != NULL ? skerry_json_parse_object (text, -1, NULL) : NULL;
}

char *
skerry_docker_config_dup_context (char **name, gboolean *needs_tls)
{
  g_autoptr (JsonObject) config = read_json (dup_docker_path ("config.json"));

  *name = g_strdup (get_variable ("DOCKER_CONTEXT") ?: skerry_json_get_string (config, "currentContext"));
  if (*name == NULL)
    return NULL;

  g_autofree char *contexts = dup_docker_path ("contexts");
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, *name, -1);
  g_autofree char *certificates = g_build_filename (contexts, "tls", digest, "docker", NULL);
  g_autoptr (JsonObject) meta = read_json (g_build_filename (contexts, "meta", digest, "meta.json", NULL));
  JsonObject *endpoint = skerry_json_get_object (skerry_json_get_object (meta, "Endpoints"), "docker");

  *needs_tls =
      skerry_json_get_boolean (endpoint, "SkipTLSVerify", FALSE) || g_file_test (certificates, G_FILE_TEST_IS_DIR);
  return g_strdup (skerry_json_get_string (endpoint, "Host"));
}

/* "HOST/PATH" without a tag or a digest. A name's first part is a host only if it looks like one. */
static char *
dup_repository (const char *image)
{
  g_autofree char *name = g_strndup (image, strcspn (image, "@"));
  char *tag = strchr (strrchr (name, '/') ?: name, ':');
  gsize first = strcspn (name, "/");

  if (tag != NULL)
    *tag = '\0';
  if (strchr (name, '/') == NULL)
    return g_strconcat (HUB "/library/", name, NULL);
  if (g_str_has_prefix (name, "index." HUB "/"))
    return g_strdup (name + strlen ("index."));
  if (strcspn (name, ".:") < first || g_str_has_prefix (name, "localhost/"))
    return g_steal_pointer (&name);
  return g_strconcat (HUB "/", name, NULL);
}

/* Docker's keys may be addresses, whose path means nothing. Podman's may name a part of a registry. */
static char *
dup_scope (const char *key)
{
  const char *scheme_end = strstr (key, "://");
  const char *start = scheme_end != NULL ? scheme_end + strlen ("://") : key;
  g_autofree char *scope = g_strndup (start, scheme_end != NULL ? strcspn (start, "/") : strlen (start));

  return g_str_equal (scope, "index." HUB) ? g_strdup (HUB) : g_steal_pointer (&scope);
}

/* The most specific key of @table that covers @repository, or NULL. */
static const char *
find_key (JsonObject *table, const char *repository)
{
  g_autoptr (GList) keys = table != NULL ? json_object_get_members (table) : NULL;
  const char *found = NULL;
  gsize longest = 0;

  for (GList *key = keys; key != NULL; key = key->next)
    {
      g_autofree char *scope = dup_scope (key->data);

      if (strlen (scope) > longest && skerry_path_is_within (repository, scope))
        {
          found = key->data;
          longest = strlen (scope);
        }
    }
  return found;
}

static JsonObject *
login_new (const char *user, const char *secret)
{
  if (g_str_equal (user, TOKEN_USER))
    return skerry_json_new ("identitytoken", skerry_json_string (secret), NULL);
  return skerry_json_new ("username", skerry_json_string (user), "password", skerry_json_string (secret), NULL);
}

static JsonObject *
read_stored_login (JsonObject *entry)
{
  const char *token = skerry_json_get_string (entry, "identitytoken");
  gsize length = 0;
  g_autofree guchar *decoded = g_base64_decode (skerry_json_get_string (entry, "auth") ?: "", &length);
  g_autofree char *pair = g_strndup ((char *) decoded, length);
  g_auto (GStrv) parts = g_strsplit (pair, ":", 2);

  if (token != NULL && *token != '\0')
    return login_new (TOKEN_USER, token);
  return g_strv_length (parts) == 2 ? login_new (parts[0], parts[1]) : NULL;
}

/* Blocks. */
static JsonObject *
ask_helper (const char *helper, const char *server, GCancellable *cancellable, GError **error)
{
  g_autofree char *program = g_strconcat ("docker-credential-", helper, NULL);
  g_autofree char *output = g_malloc0 (MAX_ANSWER + 1);
  g_autoptr (GSubprocess) process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                                          G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                                                      error, program, "get", NULL);

  if (process == NULL)
    return NULL;

  /* A helper that ends without reading still says why. */
  g_output_stream_write_all (g_subprocess_get_stdin_pipe (process), server, strlen (server), NULL, cancellable, NULL);
  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  if (!g_input_stream_read_all (g_subprocess_get_stdout_pipe (process), output, MAX_ANSWER, NULL, cancellable, error))
    {
      g_subprocess_force_exit (process);
      return NULL;
    }

  g_autoptr (JsonObject) answer = skerry_json_parse_object (output, -1, NULL);
  const char *secret = skerry_json_get_string (answer, "Secret");

  if (secret != NULL)
    return *secret != '\0' ? login_new (skerry_json_get_string (answer, "Username") ?: "", secret) : NULL;
  /* The protocol has no other sign for a server that the helper does not know. */
  if (strstr (output, "credentials not found") == NULL)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s gave no login for %s."), program, server);
  return NULL;
}

/* Blocks. Takes @path. */
static JsonObject *
find_login (char *path, const char *repository, const char *server, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) config = read_json (path);
  JsonObject *helpers = skerry_json_get_object (config, "credHelpers");
  JsonObject *stored = skerry_json_get_object (config, "auths");
  const char *helper_key = find_key (helpers, repository);
  const char *key = find_key (stored, repository);
  const char *helper =
      helper_key != NULL ? skerry_json_get_string (helpers, helper_key) : skerry_json_get_string (config, "credsStore");

  if (helper != NULL && *helper != '\0')
    return ask_helper (helper, helper_key ?: key ?: server, cancellable, error);
  return key != NULL ? read_stored_login (skerry_json_get_object (stored, key)) : NULL;
}

char *
skerry_docker_config_dup_login (const char *image, GCancellable *cancellable, GError **error)
{
  g_autofree char *repository = dup_repository (image);
  g_autofree char *host = g_strndup (repository, strcspn (repository, "/"));
  const char *server = g_str_equal (host, HUB) ? HUB_SERVER : host;
  g_autofree char *docker_file = dup_docker_path ("config.json");
  g_autofree char *session_file = g_build_filename (g_get_user_runtime_dir (), "containers", "auth.json", NULL);
  g_autofree char *lasting_file = g_build_filename (g_get_user_config_dir (), "containers", "auth.json", NULL);
  const char *files[] = { docker_file, get_variable ("REGISTRY_AUTH_FILE") ?: session_file, lasting_file };
  g_autoptr (JsonObject) login = NULL;
  GError *cause = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (files) && login == NULL && cause == NULL; i++)
    login = find_login (g_strdup (files[i]), repository, server, cancellable, &cause);
  if (cause != NULL)
    g_propagate_error (error, cause);
  if (login == NULL)
    return NULL;
  json_object_set_string_member (login, "serveraddress", server);

  g_autofree char *text = skerry_json_print (login);
  char *encoded = g_base64_encode ((guchar *) text, strlen (text));

  /* The engines want the alphabet for URLs. */
  return g_strdelimit (g_strdelimit (encoded, "+", '-'), "/", '_');
}
