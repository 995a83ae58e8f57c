/* Which requests count as downloads, and which may carry a token. */

#include "gateway/tls/skerry-downloads.h"
#include "gateway/tls/skerry-token-use.h"

#define JSON "application/json"
#define GIT "application/x-git-upload-pack-request"
#define LFS "application/vnd.git-lfs+json; charset=utf-8"
#define FORM "application/x-www-form-urlencoded"

/* What the host would get as the body, or NULL if the request is refused. */
static char *
judge (const char *method, const char *target, const char *type, const char *body, gboolean has_token)
{
  g_autofree char *text = g_strdup_printf ("%s %s HTTP/1.1\nContent-Type: %s\n\n", method, target, type);
  g_autoptr (SkerryHttpHead) head = skerry_http_head_parse_request ((guint8 *) text, strlen (text));
  g_autoptr (GBytes) bytes = g_bytes_new (body, strlen (body));
  const SkerryQuery *query;
  SkerryRequestKind kind = skerry_downloads_classify (head, target, has_token, &query);
  g_autoptr (GBytes) sent = kind == SKERRY_REQUEST_QUERY ? skerry_query_check (query, head, bytes) : NULL;

  if (sent != NULL)
    return g_strndup (g_bytes_get_data (sent, NULL), g_bytes_get_size (sent));
  return kind == SKERRY_REQUEST_DOWNLOAD ? g_strdup ("") : NULL;
}

static void
test_requests (void)
{
  static const struct
  {
    gboolean passes;
    const char *method, *target, *type, *body;
  } cases[] = {
    { TRUE, "GET", "/@scope%2fname" },
    { TRUE, "HEAD", "/file.zip?token=signed&Expires=1" },
    { TRUE, "GET", "/a.git/info/refs?service=git-upload-pack" },
    { TRUE, "GET", "/graphql" },
    { FALSE, "GET", "/a.git/info/refs?service=git-receive%2Dpack" },
    { FALSE, "GET", "/a?b=c&_method=PUT" },
    { FALSE, "GET", "/a?private_token=mine" },
    { FALSE, "GET", "/api/graphql?query=mutation" },
    { FALSE, "get", "/" },
    { FALSE, "OPTIONS", "/" },
    { TRUE, "POST", "/npm/-/npm/v1/security/audits/quick", JSON, "{\"a\": 1}\n" },
    { TRUE, "POST", "/api/packages/team/npm/-/npm/v1/security/advisories/bulk", JSON, "{}" },
    { FALSE, "POST", "/api/v1/repos/a/b/contents/-/npm/v1/security/audits", JSON, "{\"content\": \"eA==\"}" },
    { FALSE, "POST", "/git/api/v1//%72epos/a/b/contents/git-upload-pack", GIT, "0000" },
    { FALSE, "PUT", "/-/npm/v1/security/audits", JSON, "{}" },
    { FALSE, "POST", "/upload?/-/npm/v1/security/audits", JSON, "{}" },
    { FALSE, "POST", "/upload;/-/npm/v1/security/audits", JSON, "{}" },
    { FALSE, "POST", "/-/npm/v1/security/audits", "multipart/form-data", "{}" },
    { TRUE, "POST", "/a.git/git-upload-pack", GIT, "0014command=ls-refs\n00010009peel\n0000" },
    { TRUE, "POST", "/a.git/git-upload-pack", GIT, "0000" },
    { FALSE, "POST", "/a.git/git-upload-pack", GIT, "0014command=ls-refs" },
    { FALSE, "POST", "/a.git/git-upload-pack", GIT, "0000PACK" },
    { FALSE, "POST", "/repos/a/b/git/refs/git-upload-pack", GIT, "{\"sha\": \"0\"}" },
    { FALSE, "POST", "/a.git/git-receive-pack", GIT, "0000" },
    { TRUE, "POST", "/a.git/info/lfs/objects/batch", LFS, "{\"operation\":\"download\",\"objects\":[]}" },
    { FALSE, "POST", "/a.git/info/lfs/objects/batch", LFS, "{\"operation\":\"upload\",\"objects\":[]}" },
    { FALSE, "POST", "/a.git/info/lfs/objects/batch", LFS, "{\"operation\":\"download\",\"Operation\":\"upload\"}" },
    { TRUE, "POST", "/api/security-advisories/", FORM, "packages%5B0%5D=a%2Fb&packages%5B1%5D=c%2Fd.e-f" },
    { FALSE, "POST", "/api/security-advisories/", FORM, "packages%5B0%5D=a&file=b" },
    { FALSE, "POST", "/graphql", JSON, "{\"query\":\"{a}\"}" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *sent = judge (cases[i].method, cases[i].target, cases[i].type ?: "", cases[i].body ?: "", FALSE);

      g_test_message ("%s %s", cases[i].method, cases[i].target);
      g_assert_cmpstr (sent, ==, cases[i].passes ? cases[i].body ?: "" : NULL);
    }
}

static void
test_graphql (void)
{
  static const char *const refused[] = {
    "{\"query\":\"query A {a}\\nmutation B {b}\"}",
    "{\"query\":\"\\u006dutation {b}\"}",
    "{\"query\":\"{project {runnersToken}}\"}",
    "{\"query\":\"{a}\",\"extensions\":{}}",
    "[{\"query\":\"{a}\"}]",
  };
  g_autofree char *once = judge ("POST", "/api/graphql", JSON, "{\"query\":\"mutation {b}\",\"query\":\"{a}\"}", TRUE);

  g_assert_cmpstr (once, ==, "{\"query\":\"{a}\"}");
  g_assert_null (judge ("POST", "/api/v4/projects/7/terraform/state/graphql", JSON, "{\"query\":\"{a}\"}", TRUE));
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_null (judge ("POST", "/graphql", JSON, refused[i], TRUE));
}

static void
test_credential_routes (void)
{
  static const char *const refused[] = {
    "/-/npm/v1/tokens",
    "//-/npm/v1/%74okens?page=1",
    "/-/user/org.couchdb.user:me",
    "/jwt/auth?service=container_registry&scope=repository:a:push",
    "/token?scope=repository:a:push",
    "/api/v4/personal_access_tokens/self/rotate",
    "/api/v4/projects/team%2Fapp/variables",
    "/gitlab/api/v4/groups/7/deploy_tokens.json",
    "/api/v1/users/me/tokens",
    "/api/v1/api_key.yaml",
    "/repos/a/b/actions/runners/registration-token",
    "/app/installations/1/access_tokens",
    "/artifactory/api/npm/auth",
    "/api/v4/a/../user/keys",
    "/api/v4/a/%2e%2e%2fuser/keys",
  };
  static const char *const passed[] = {
    "/token",
    "/tokens/-/tokens-1.0.0.tgz",
    "/@team%2fsecrets",
    "/user.js/-/user.js-1.0.0.tgz",
    "/simple/keys/",
    "/team/tokens.git/info/refs?service=git-upload-pack",
    "/api/v1/crates/token/1.0.0/download",
    "/api/v4/projects/7/packages/npm/@team/hooks",
    "/repos/a/b/contents/src/hooks",
    "/artifactory/api/npm/npm-local/tiny",
  };

  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_cmpstr (skerry_target_yields_credentials (refused[i]) ? NULL : refused[i], ==, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (passed); i++)
    g_assert_cmpstr (skerry_target_yields_credentials (passed[i]) ? passed[i] : NULL, ==, NULL);
}

static void
test_short_password_spares_files (void)
{
  g_auto (GStrv) in_file = skerry_token_use_dup_secrets ("admin", "Basic bWU6YWRtaW4=", 200);
  g_auto (GStrv) in_error = skerry_token_use_dup_secrets ("admin", "Basic bWU6YWRtaW4=", 500);

  g_assert_cmpstrv (in_file, ((const char *[]){ NULL }));
  g_assert_cmpstrv (in_error, ((const char *[]){ "admin", "bWU6YWRtaW4=", NULL }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/downloads/requests", test_requests);
  g_test_add_func ("/downloads/graphql", test_graphql);
  g_test_add_func ("/downloads/credential-routes", test_credential_routes);
  g_test_add_func ("/downloads/short-password-spares-files", test_short_password_spares_files);
  return g_test_run ();
}
