#include "gateway/budget/skerry-model-api.h"

#include <string.h>

static const struct
{
  const char *path;
  SkerryModelApi api;
} posts[] = {
  { "/messages", SKERRY_MODEL_API_ANTHROPIC },          { "/messages/count_tokens", SKERRY_MODEL_API_FREE },
  { "/chat/completions", SKERRY_MODEL_API_CHAT },       { "/completions", SKERRY_MODEL_API_CHAT },
  { "/embeddings", SKERRY_MODEL_API_EMBEDDINGS },       { "/responses", SKERRY_MODEL_API_RESPONSES },
  { "/responses/compact", SKERRY_MODEL_API_RESPONSES }, { "/responses/input_tokens", SKERRY_MODEL_API_FREE },
};

/* Some providers' addresses end before the version, or have another vendor's API below them. */
static const char *
skip_versions (const char *path)
{
  static const char *const prefixes[] = { "/v1/", "/v1beta/", "/v1alpha/", "/beta/", "/openai/", "/anthropic/" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return skip_versions (path + strlen (prefixes[i]) - 1);
  return path;
}

/* Google's other parameters can choose another method or encoding, or leave the usage out of the reply. */
static gboolean
is_plain_query (const char *query)
{
  g_auto (GStrv) parameters = g_strsplit (query, "&", -1);

  for (char **each = parameters; *each != NULL; each++)
    if (!g_str_equal (*each, "alt=sse") && !g_str_equal (*each, "alt=json") && !g_str_has_prefix (*each, "beta=") &&
        !g_str_has_prefix (*each, "key=") && !g_str_has_prefix (*each, "api-version="))
      return FALSE;
  return strchr (query, ';') == NULL;
}

static SkerryModelApi
find_gemini (const char *name, char **model, gboolean *streams)
{
  const char *verb = name + strcspn (name, ":/");

  if (g_str_equal (verb, ":countTokens"))
    return SKERRY_MODEL_API_FREE;
  *streams = g_str_equal (verb, ":streamGenerateContent");
  if (verb == name || (!*streams && !g_str_equal (verb, ":generateContent") && !g_str_equal (verb, ":embedContent") &&
                       !g_str_equal (verb, ":batchEmbedContents")))
    return SKERRY_MODEL_API_OTHER;
  *model = g_strndup (name, verb - name);
  return g_str_has_suffix (verb, "Contents") || g_str_equal (verb, ":embedContent") ? SKERRY_MODEL_API_EMBEDDINGS
                                                                                    : SKERRY_MODEL_API_GEMINI;
}

SkerryModelApi
skerry_model_api_find (const char *method, const char *target, char **model, gboolean *streams)
{
  const char *query = target + strcspn (target, "?");
  g_autofree char *decoded = g_uri_unescape_segment (target, query, NULL);
  const char *path = skip_versions (decoded ?: "");
  gboolean is_of_model = g_str_has_prefix (path, "/models/");

  *model = NULL;
  *streams = FALSE;
  query += *query == '?';
  if (g_str_equal (method, "GET"))
    {
      /* A colon is part of some models' names, but with Google it calls a method. */
      gboolean is_list = g_str_equal (path, "/models") || (is_of_model && strstr (path, "Content") == NULL);

      /* Google's parameters that begin with this can stand for another method and a body. */
      is_list &= strchr (query, '$') == NULL && strstr (query, "%24") == NULL;
      return is_list ? SKERRY_MODEL_API_FREE : SKERRY_MODEL_API_OTHER;
    }
  if (!g_str_equal (method, "POST") || !is_plain_query (query))
    return SKERRY_MODEL_API_OTHER;
  if (is_of_model)
    return find_gemini (path + strlen ("/models/"), model, streams);
  for (guint i = 0; i < G_N_ELEMENTS (posts); i++)
    if (g_str_equal (path, posts[i].path))
      return posts[i].api;
  return SKERRY_MODEL_API_OTHER;
}
