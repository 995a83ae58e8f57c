#include "gateway/tls/skerry-token-use.h"

#include <libsoup/soup.h>

/* Masking a short password, which may be an ordinary word, would damage the files that have it. */
#define SHORTEST_MASKED_IN_FILES 16
#define BASIC "Basic "
#define BEARER "Bearer "

#define API "^(/[^/]+)?/api/v\\d+"
#define END "([/.?]|$)"
#define SECRETS                                                                                             \
  "((\\w+[_-])?tokens?|(\\w+[_-])?keys|api_?key|authorizations|credentials|variables|secrets|secure_files|" \
  "triggers|hooks|runners|integrations|remote_mirrors|pipeline_schedules|export)" END

/* Regular expressions. Each is anchored to a host's API, since a package or a file can have any of these names. */
static const char *const credential_routes[] = {
  /* npm */
  "/-/(npm/v1/(tokens|oidc)|v1/(login|done)|user)([/?]|$)",
  /* Registries of container images, and OAuth */
  "^/v2/(token|auth)/?(\\?|$)",
  "/(token|auth)/?\\?(.*&)?(service|scope|account)=",
  "/oauth2?/(token|access_token|authorize)/?(\\?|$)",
  /* GitLab, Gitea, crates.io and RubyGems */
  API "/((projects|groups|users)/[^/]+/|(user|me|admin|admin/ci)/)?" SECRETS,
  /* GitHub and Gitea */
  "(^|" API ")/(repos/[^/]+/[^/]+|orgs/[^/]+|enterprises/[^/]+|applications/[^/]+|app/installations/[^/]+)"
  "(/environments/[^/]+)?(/actions|/dependabot|/codespaces)?/" SECRETS,
  "^/authorizations/?(\\?|$)",
  /* Artifactory, Nexus, Conan and Azure DevOps */
  "/(api/(security|system|npm/auth|npm/[^/]+/auth)|access/api)" END,
  "/service/rest/[^?]*(security|user-token|api-key)",
  "/v\\d/users/authenticate",
  "/_apis/(tokens?|tokenadmin)/",
  /* Paths that a host may read as another */
  "^[^?]*(/\\.\\.?(/|\\?|$)|[;\\\\]|%25)",
};

/* They carry credentials, act as another user, or name another path. */
static const char *const replaced_fields[] = {
  "Cookie",          "Private-Token",  "Job-Token",     "Deploy-Token", "Sudo",      "X-NuGet-ApiKey",
  "X-JFrog-Art-Api", "X-Original-URL", "X-Rewrite-URL", "X-Forwarded-", "Forwarded",
};

/* Single slashes, and no escapes but those of a slash and a percent sign. GitLab has the first in a project's name. */
static char *
dup_normal_target (const char *target)
{
  GString *normal = g_string_new (NULL);

  for (const char *at = target; *at != '\0'; at++)
    {
      int byte = at[0] == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2])
                     ? g_ascii_xdigit_value (at[1]) * 16 + g_ascii_xdigit_value (at[2])
                     : 0;

      if (byte != 0 && strchr ("/%?", byte) == NULL)
        {
          g_string_append_c (normal, (char) byte);
          at += 2;
        }
      else if (at[0] != '/' || at[1] != '/')
        g_string_append_c (normal, *at);
    }
  return g_string_free (normal, FALSE);
}

static GRegex *
compile_routes (void)
{
  g_autoptr (GString) all = g_string_new (credential_routes[0]);

  for (guint i = 1; i < G_N_ELEMENTS (credential_routes); i++)
    g_string_append_printf (all, "|%s", credential_routes[i]);
  return g_regex_new (all->str, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
}

gboolean
skerry_target_yields_credentials (const char *target)
{
  static GRegex *routes;
  g_autofree char *normal = dup_normal_target (target);
  g_autofree char *decoded = g_uri_unescape_string (normal, NULL);

  if (g_once_init_enter (&routes))
    g_once_init_leave (&routes, compile_routes ());
  return decoded == NULL || g_regex_match (routes, normal, 0, NULL) || g_regex_match (routes, decoded, 0, NULL);
}

static gboolean
is_from (const SkerryHttpHead *head, const char *program)
{
  const char *agent = skerry_http_head_get (head, "User-Agent");

  return agent != NULL && g_str_has_prefix (agent, program) && strchr ("/ ", agent[strlen (program)]) != NULL;
}

char *
skerry_token_use_dup_authorization (SkerryToken *token, const char *value, const SkerryHttpHead *head,
                                    const char *target)
{
  g_autofree char *usual = skerry_token_dup_authorization (token, value, target);
  const char *sent = skerry_http_head_get (head, "Authorization") ?: "";

  if (skerry_token_get_kind (token) != SKERRY_TOKEN_BEARER || !g_str_has_prefix (usual, BEARER) ||
      g_str_has_prefix (sent, BEARER))
    return g_steal_pointer (&usual);
  if (is_from (head, "cargo") || is_from (head, "Ruby, RubyGems"))
    return g_strdup (value);
  if (is_from (head, "pip") || is_from (head, "uv") || is_from (head, "twine") || is_from (head, "poetry"))
    {
      g_autofree char *pair = g_strconcat ("__token__:", value, NULL);
      g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

      return g_strconcat (BASIC, encoded, NULL);
    }
  return g_steal_pointer (&usual);
}

void
skerry_token_use_apply (SkerryHttpHead *head, const char *header, const char *authorization)
{
  for (guint i = 0; i < G_N_ELEMENTS (replaced_fields); i++)
    skerry_http_head_remove (head, replaced_fields[i]);
  skerry_http_head_remove (head, "Authorization");
  skerry_http_head_set (head, header, authorization);
  skerry_http_head_set (head, "Accept-Encoding", "identity");
}

GStrv
skerry_token_use_dup_secrets (const char *value, const char *authorization, guint status)
{
  g_autoptr (GStrvBuilder) secrets = g_strv_builder_new ();
  gsize shortest = SOUP_STATUS_IS_SUCCESSFUL (status) ? SHORTEST_MASKED_IN_FILES : 1;
  const char *credentials = strrchr (authorization, ' ');
  g_autofree char *escaped = g_uri_escape_string (value, NULL, FALSE);

  if (strlen (value) >= shortest)
    g_strv_builder_add (secrets, value);
  if (strlen (value) >= shortest && !g_str_equal (escaped, value))
    g_strv_builder_add (secrets, escaped);
  if (credentials != NULL && strlen (credentials + 1) >= shortest && !g_str_equal (credentials + 1, value))
    g_strv_builder_add (secrets, credentials + 1);
  return g_strv_builder_end (secrets);
}
