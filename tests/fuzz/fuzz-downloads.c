/* A sandbox's request to a host that is only for downloads. */
#include "fuzz.h"
#include "gateway/tls/skerry-downloads.h"
#include "gateway/tls/skerry-token-use.h"

/* What is sent on must itself pass, and stay as it is. */
static gboolean
check_query (const SkerryQuery *query, const SkerryHttpHead *head, GBytes *body)
{
  g_autoptr (GBytes) sent = skerry_query_check (query, head, body);

  g_assert_cmpstr (head->method, ==, "POST");
  g_assert_null (strchr (head->target, '?'));
  if (sent == NULL)
    return FALSE;

  g_autoptr (GBytes) again = skerry_query_check (query, head, sent);

  g_assert_nonnull (again);
  return TRUE;
}

static gboolean
check (const guint8 *data, gsize size)
{
  gsize length = skerry_http_head_measure (data, size, &(gsize){ 0 });
  g_autoptr (SkerryHttpHead) head = skerry_http_head_parse_request (data, length);
  const SkerryQuery *query;

  if (head == NULL)
    return FALSE;

  g_autoptr (GBytes) body = g_bytes_new (data + length, size - length);
  SkerryRequestKind kind = skerry_downloads_classify (head, head->target, TRUE, &query);

  if (!skerry_target_yields_credentials (head->target))
    g_assert_false (g_str_has_prefix (head->target, "/../"));
  skerry_downloads_strip (head);
  g_assert_null (skerry_http_head_get (head, "Authorization"));
  if (kind == SKERRY_REQUEST_DOWNLOAD)
    g_assert_true (g_str_equal (head->method, "GET") || g_str_equal (head->method, "HEAD"));
  return kind == SKERRY_REQUEST_QUERY ? check_query (query, head, body) : kind == SKERRY_REQUEST_DOWNLOAD;
}

const FuzzTarget fuzz_downloads = {
  "downloads",
  check,
  {
      "GET /api/v4/projects/a%2Fb/packages?c=d HTTP/1.1\nAuthorization: mine\n\n",
      "POST /-/npm/v1/security/audits HTTP/1.1\nContent-Type: application/json\n\n{\"a\": [\"1.0.0\"]}",
      "POST /-/npm/v1/security/audits HTTP/1.1\nContent-Type: application/json\nContent-Encoding: gzip\n\n"
      "^1f^8b^08^00^00^00^00^00^00^03^ab^ae^05^00^43^bf^a6^a3^02^00^00^00",
      "POST /git-upload-pack HTTP/1.1\nContent-Type: application/x-git-upload-pack-request\n\n"
      "0014command=ls-refs\n00010009peel\n0000",
      "POST /objects/batch HTTP/1.1\nContent-Type: application/vnd.git-lfs+json\n\n"
      "{\"operation\": \"download\", \"objects\": [{\"oid\": \"a\", \"size\": 1}]}",
      "POST /security-advisories/ HTTP/1.1\nContent-Type: application/x-www-form-urlencoded\n\npackages[0]=a/b",
      "POST /graphql HTTP/1.1\nContent-Type: application/json\n\n{\"query\": \"{a}\", \"variables\": {\"b\": 1}}",
  },
};
