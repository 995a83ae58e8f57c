#include "sandboxes/mcp/skerry-mcp-secrets.h"

#include "agent/mcp/skerry-mcp-server.h"
#include "workspace/rules/skerry-tokens.h"

/* How the name of a secret ends. */
#define SECRET_NAME                                                                          \
  "(?:key|token|secret|passw(?:or)?d|passphrase|credentials?|cookie|authorization|signature" \
  "|(?<![a-z])(?:pass|pwd|pat|auth|dsn|headers))"

static gboolean
has_known_shape (const char *text, gsize length)
{
  g_autoptr (GArray) cuts = skerry_cuts_new ();

  skerry_tokens_find (text, length, cuts);
  return cuts->len > 0;
}

static gboolean
looks_secret (const char *text, gsize length)
{
  return has_known_shape (text, length) || skerry_tokens_look_random (text, text + length);
}

gboolean
skerry_mcp_is_secret (const char *name, const char *value)
{
  if (g_regex_match_simple ("^(true|false|yes|no|0|1|)$", value, G_REGEX_CASELESS, 0))
    return FALSE;
  if (has_known_shape (value, strlen (value)))
    return TRUE;
  if (g_regex_match_simple ("^[.~]?/[\\w./-]*$", value, 0, 0))
    return FALSE;
  if (g_regex_match_simple (SECRET_NAME "$|secret|password|webhook", name, G_REGEX_CASELESS, 0))
    return TRUE;
  return !g_regex_match_simple ("id$", name, G_REGEX_CASELESS, 0) && looks_secret (value, strlen (value));
}

/* Sets the bytes of @marks that lie in the first group of each match which passes @test, if there is one. */
static void
mark (const char *text, const char *pattern, gboolean (*test) (const char *, gsize), guint8 *marks, guint8 value)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    if (g_match_info_fetch_pos (match, 1, &start, &end) && (test == NULL || test (text + start, end - start)))
      memset (marks + start, value, end - start);
}

char *
skerry_mcp_replace_secrets (const char *text, SkerryMcpSecretFunc replace, gpointer user_data)
{
  gsize length = strlen (text);
  g_autofree guint8 *marks = g_malloc0 (length + 1);
  GString *result = g_string_new (NULL);

  mark (text, "://[^/\\s:@]*:([^/\\s]+)@", NULL, marks, TRUE);
  mark (text,
        SECRET_NAME "[\"']?\\s*[=:]\\s*[\"']?(?>(?:Bearer|Basic|Token)\\s+)?+(?![$/]|true\\b|false\\b)([^\\s\"'&,;}]+)",
        NULL, marks, TRUE);
  mark (text, "([A-Za-z0-9_+~-]{20,}=*)", looks_secret, marks, TRUE);
  mark (text, "([A-Za-z0-9_.-]{20,})", has_known_shape, marks, TRUE);
  mark (text, "(-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\\s-]*)", NULL, marks, TRUE);
  mark (text, "(" SKERRY_MCP_REFERENCE ")", NULL, marks, FALSE);

  for (gsize start = 0, end = 0; start < length; start = end)
    {
      while (end < length && marks[end] == marks[start])
        end++;

      g_autofree char *piece = g_strndup (text + start, end - start);
      g_autofree char *replacement = marks[start] ? replace (piece, user_data) : NULL;

      g_string_append (result, replacement ?: piece);
    }
  return g_string_free (result, FALSE);
}
