#include "gateway/tls/skerry-downloads.h"

#include "base/skerry-json.h"
#include "net/http/skerry-http-body.h"

#include <gio/gio.h>

#define KIB ((gsize) 1024)
/* Signed addresses of files are the longest that downloads have. */
#define MAX_TARGET (8 * KIB)
#define PACKET_HEAD 4

/* Gives the text to send, which may be @body itself, or NULL. */
typedef GBytes *(*CheckFunc) (GBytes *body);

struct _SkerryQuery
{
  const char *path; /* A regular expression for its end, since a registry may be anywhere on its host. */
  const char *content_type;
  gsize limit;
  CheckFunc check;
  gboolean may_be_compressed;
  gboolean needs_token;
};

static GBytes *check_audit (GBytes *body);
static GBytes *check_git_fetch (GBytes *body);
static GBytes *check_lfs_batch (GBytes *body);
static GBytes *check_composer_names (GBytes *body);
static GBytes *check_graphql (GBytes *body);

static const SkerryQuery queries[] = {
  /* npm, pnpm, Yarn and Bun. The older form has the whole tree of dependencies. */
  { "/-/npm/v1/security/(advisories/bulk|audits|audits/quick)", "application/json", 4096 * KIB, check_audit, TRUE },
  { "/git-upload-pack", "application/x-git-upload-pack-request", 4096 * KIB, check_git_fetch, TRUE },
  { "/objects/batch", "application/vnd.git-lfs+json", 256 * KIB, check_lfs_batch },
  { "/security-advisories/?", "application/x-www-form-urlencoded", 256 * KIB, check_composer_names },
  { "^(/[\\w.-]+){0,2}/graphql", "application/json", 64 * KIB, check_graphql, .needs_token = TRUE },
};

/* Gitea's and Forgejo's API takes the rest of such a path as a file's name, and commits that file on a POST. */
static const char repository_api[] = "/api/+v\\d+/+repos/";

/* Composer counts installations. */
static const char statistics_path[] = "^/downloads/$";

static const char *const overrides[] = { "X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override", "Upgrade" };

/* What turns a GET into something else: another method, credentials, the start of a push, or a GraphQL document. */
static const char writing_target[] = "[?&;](_?method|(access|private|job|auth)_token|api_?key)=|=git-receive-pack"
                                     "|/graphql/?\\?";

static const char *const download_fields[] = {
  "Accept",
  "Accept-Encoding",
  "Accept-Language",
  "Cache-Control",
  "Cargo-Protocol",
  "Content-Encoding",
  "Content-Type",
  "Disable-Module-Fetch",
  "Expect",
  "Git-Protocol",
  "GraphQL-Features",
  "If-Match",
  "If-Modified-Since",
  "If-None-Match",
  "If-Range",
  "If-Unmodified-Since",
  "Pragma",
  "Range",
  "User-Agent",
  "X-GitHub-Api-Version",
  "X-NuGet-Client-Version",
  "X-NuGet-Protocol-Version",
  NULL,
};

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Registries fail on anything else, and the names in it can be any, so there is little more to check. */
static GBytes *
check_audit (GBytes *body)
{
  gsize size;
  const char *text = g_bytes_get_data (body, &size);

  while (size > 0 && g_ascii_isspace (text[size - 1]))
    size--;
  return size > 0 && text[0] == '{' && text[size - 1] == '}' && g_utf8_validate_len (text, size, NULL)
             ? g_bytes_ref (body)
             : NULL;
}

static gboolean
is_fetch_line (const char *line, gsize length)
{
  static const char *const beginnings[] = {
    "want ",
    "want-ref ",
    "have ",
    "done",
    "shallow ",
    "deepen",
    "filter ",
    "command=fetch",
    "command=ls-refs",
    "command=bundle-uri",
    "command=object-info",
    "agent=",
    "object-format=",
    "session-id=",
    "thin-pack",
    "ofs-delta",
    "include-tag",
    "no-progress",
    "sideband-all",
    "wait-for-done",
    "packfile-uris ",
    "peel",
    "symrefs",
    "unborn",
    "ref-prefix ",
    "size",
    "oid ",
    "promisor-remote=",
  };

  for (guint i = 0; i < G_N_ELEMENTS (beginnings); i++)
    if (length >= strlen (beginnings[i]) && memcmp (line, beginnings[i], strlen (beginnings[i])) == 0)
      return TRUE;
  return FALSE;
}

/* See gitprotocol-v2(5). Each packet begins with its length in hexadecimal, and 0 to 2 are separators. */
static GBytes *
check_git_fetch (GBytes *body)
{
  gsize size;
  const char *text = g_bytes_get_data (body, &size);

  for (gsize at = 0, length; at < size; at += MAX (length, PACKET_HEAD))
    {
      length = 0;
      for (gsize i = at; i < at + PACKET_HEAD; i++)
        {
          if (i >= size || !g_ascii_isxdigit (text[i]))
            return NULL;
          length = length * 16 + g_ascii_xdigit_value (text[i]);
        }
      if (length > 2 && (length <= PACKET_HEAD || length > size - at ||
                         !is_fetch_line (text + at + PACKET_HEAD, length - PACKET_HEAD)))
        return NULL;
    }
  return g_bytes_ref (body);
}

/* A JSON object that has no members but @known. */
static JsonObject *
parse_object (GBytes *body, const char *const *known)
{
  gsize size;
  const char *text = g_bytes_get_data (body, &size);
  g_autoptr (JsonObject) object = size > 0 ? skerry_json_parse_object (text, (gssize) size, NULL) : NULL;
  g_autoptr (GList) names = object != NULL ? json_object_get_members (object) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    if (!g_strv_contains (known, name->data))
      return NULL;
  return g_steal_pointer (&object);
}

/* The host gets what was checked, since it might read the original differently, as when a member is there twice. */
static GBytes *
print_object (JsonObject *object)
{
  char *text = skerry_json_print (object);

  return g_bytes_new_take (text, strlen (text));
}

static GBytes *
check_lfs_batch (GBytes *body)
{
  g_autoptr (JsonObject) batch =
      parse_object (body, (const char *[]){ "operation", "transfers", "ref", "objects", "hash_algo", NULL });

  return g_strcmp0 (skerry_json_get_string (batch, "operation"), "download") == 0 ? print_object (batch) : NULL;
}

static GBytes *
check_composer_names (GBytes *body)
{
  gsize size;
  const char *data = g_bytes_get_data (body, &size);
  g_autofree char *text = g_strndup (size > 0 ? data : "", size);

  return strlen (text) == size && matches ("^(packages(%5B\\d*+%5D|\\[\\d*+\\])=[\\w.%/-]++&?)++\\z", text)
             ? g_bytes_ref (body)
             : NULL;
}

/* A word is refused wherever it is in the document, so that nothing depends on parsing it as the host does. */
static GBytes *
check_graphql (GBytes *body)
{
  g_autoptr (JsonObject) request = parse_object (body, (const char *[]){ "query", "variables", "operationName", NULL });
  const char *document = skerry_json_get_string (request, "query");

  if (document == NULL || matches ("(?<![a-z_])(mutation|subscription)\\b|token|secret|variables", document))
    return NULL;
  return print_object (request);
}

static gboolean
has_content_type (const SkerryHttpHead *head, const char *type)
{
  const char *given = skerry_http_head_get (head, "Content-Type");

  return skerry_http_head_count (head, "Content-Type") == 1 && g_ascii_strncasecmp (given, type, strlen (type)) == 0 &&
         matches ("^(; ?charset=[\\w-]+)?$", given + strlen (type));
}

static const SkerryQuery *
find_query (const SkerryHttpHead *head, const char *target, gboolean has_token)
{
  g_autofree char *decoded = g_uri_unescape_string (target, NULL);

  /* With one of these, the host might see another end of the path. */
  if (strpbrk (target, "?#;\\") != NULL || matches ("%(00|23|25|3b|3f)", target))
    return NULL;
  if (decoded == NULL || matches (repository_api, decoded))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (queries); i++)
    {
      g_autofree char *pattern = g_strconcat (queries[i].path, "$", NULL);

      if ((has_token || !queries[i].needs_token) && has_content_type (head, queries[i].content_type) &&
          matches (pattern, target))
        return &queries[i];
    }
  return NULL;
}

static gboolean
is_plain_download (const SkerryHttpHead *head, const char *target)
{
  static GRegex *writing; /* Compiled once, since every download comes here. */
  g_autofree char *decoded = g_uri_unescape_string (target, NULL);

  if (g_once_init_enter (&writing))
    g_once_init_leave (&writing, g_regex_new (writing_target, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
  return decoded != NULL && skerry_http_body_for (head).state == SKERRY_HTTP_BODY_DONE &&
         !g_regex_match (writing, decoded, 0, NULL);
}

SkerryRequestKind
skerry_downloads_classify (const SkerryHttpHead *head, const char *target, gboolean has_token,
                           const SkerryQuery **query)
{
  *query = NULL;
  if (strlen (target) > MAX_TARGET)
    return SKERRY_REQUEST_OTHER;
  for (guint i = 0; i < G_N_ELEMENTS (overrides); i++)
    if (skerry_http_head_get (head, overrides[i]) != NULL)
      return SKERRY_REQUEST_OTHER;

  if (g_str_equal (head->method, "GET") || g_str_equal (head->method, "HEAD"))
    return is_plain_download (head, target) ? SKERRY_REQUEST_DOWNLOAD : SKERRY_REQUEST_OTHER;
  if (!g_str_equal (head->method, "POST"))
    return SKERRY_REQUEST_OTHER;
  if (matches (statistics_path, target))
    return SKERRY_REQUEST_STATISTICS;
  *query = find_query (head, target, has_token);
  return *query != NULL ? SKERRY_REQUEST_QUERY : SKERRY_REQUEST_OTHER;
}

gboolean
skerry_downloads_strip (SkerryHttpHead *head)
{
  gboolean had_credentials = skerry_http_head_get (head, "Authorization") != NULL;

  skerry_http_head_keep_only (head, download_fields);
  return had_credentials;
}

gsize
skerry_query_get_limit (const SkerryQuery *self)
{
  return self->limit;
}

/* NULL unless all of @body is one gzip stream of at most @limit bytes. */
static GBytes *
inflate_body (GBytes *body, gsize limit)
{
  g_autoptr (GZlibDecompressor) inflater = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autofree char *text = g_malloc (limit);
  gsize size;
  gconstpointer data = g_bytes_get_data (body, &size);
  gsize taken = 0;
  gsize written = 0;

  if (size == 0 || g_converter_convert (G_CONVERTER (inflater), data, size, text, limit, G_CONVERTER_INPUT_AT_END,
                                        &taken, &written, NULL) != G_CONVERTER_FINISHED)
    return NULL;
  return taken == size ? g_bytes_new_take (g_steal_pointer (&text), written) : NULL;
}

GBytes *
skerry_query_check (const SkerryQuery *self, const SkerryHttpHead *head, GBytes *body)
{
  const char *encoding = skerry_http_head_get (head, "Content-Encoding");

  if (g_bytes_get_size (body) > self->limit)
    return NULL;
  if (encoding == NULL)
    return self->check (body);
  if (!self->may_be_compressed || skerry_http_head_count (head, "Content-Encoding") > 1 ||
      g_ascii_strcasecmp (encoding, "gzip") != 0)
    return NULL;

  g_autoptr (GBytes) inflated = inflate_body (body, self->limit);
  g_autoptr (GBytes) checked = inflated != NULL ? self->check (inflated) : NULL;

  return checked != NULL ? g_bytes_ref (body) : NULL;
}
