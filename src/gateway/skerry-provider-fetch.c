#include "gateway/skerry-provider-fetch.h"

#include <string.h>

/* No scheme is this long, nor any label of a host's name. */
#define SURELY_BASE64 64
#define GEMINI_FILES "https://generativelanguage.googleapis.com/"

static const char *const address_names[] = {
  "audiourl", "documenturl", "filedata", "fileuri", "fileurl", "imageurl", "videourl", NULL,
};
/* A plain "url" is also what search results and citations have, so it counts only in these. */
static const char *const url_endings[] = { "url/url", "/source/url", "/image/url", "/video/url", "/audio/url", NULL };
/* Arguments and results of the client's own tools, whose members may have any name. */
static const char *const tool_data_paths[] = {
  "/messages/#/content/#/input/",
  "/messages/#/toolcalls/",
  "/contents/#/parts/#/functioncall/",
  "/contents/#/parts/#/functionresponse/response/",
  NULL,
};
/* What follows these describes the client's tools, or the form of the reply. */
static const char *const schema_steps[] = {
  "/function/", "/functiondeclarations/", "/inputschema/", "/inputexamples/", "/parameters/", "/outputschema/", NULL,
};
static const char *const fetching_members[] = { "mcpservers", "networkpolicy", "serverurl", "urlcontext", NULL };
static const char *const fetching_types[] = { "mcp", "web_fetch", "url_context", NULL };

static gboolean
contains (const char *text, const char *part)
{
  return strstr (text, part) != NULL;
}

static gboolean
matches_any (const char *text, gboolean (*match) (const char *, const char *), const char *const *parts)
{
  for (; *parts != NULL; parts++)
    if (match (text, *parts))
      return TRUE;
  return FALSE;
}

/* Parsers of addresses forgive much, so anything that is not plainly the content itself counts as one. */
static gboolean
is_address (const char *text)
{
  gsize plain = strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/=-_");

  if (g_str_has_prefix (text, "data:") || g_str_has_prefix (text, GEMINI_FILES))
    return FALSE;
  return text[plain] != '\0' && plain < SURELY_BASE64;
}

static gboolean
is_fetching_tool (const SkerryScanned *value, const char *path)
{
  if (matches_any (path, contains, schema_steps))
    return FALSE;
  return g_strv_contains (fetching_members, value->name) ||
         (g_str_equal (value->name, "type") && matches_any (value->text, contains, fetching_types));
}

gboolean
skerry_provider_would_fetch (const SkerryScanned *value)
{
  const char *path = value->path;

  if (value->kind == SKERRY_SCANNED_END || value->kind == SKERRY_SCANNED_NULL)
    return FALSE;
  /* Gemini's count of tokens may wrap a whole request. */
  if (g_str_has_prefix (path, "/generatecontentrequest/"))
    path = strchr (path + 1, '/');

  if (g_str_has_prefix (path, "/mcpservers/"))
    return TRUE;
  if (g_str_has_prefix (path, "/tools/") || g_str_has_prefix (path, "/input/#/tools/"))
    return is_fetching_tool (value, path);
  if (value->kind != SKERRY_SCANNED_STRING)
    return FALSE;

  /* The path of a value that is nested deeply does not reach it. */
  gboolean is_url = g_str_equal (value->name, "url") &&
                    (value->depth > SKERRY_SCANNED_LEVELS || matches_any (path, g_str_has_suffix, url_endings));

  return (is_url || g_strv_contains (address_names, value->name)) && is_address (value->text) &&
         !matches_any (path, g_str_has_prefix, tool_data_paths);
}
