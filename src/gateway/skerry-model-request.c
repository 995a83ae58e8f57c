#include "gateway/skerry-model-request.h"

/* Members of the request itself. */
static const char *const settings[] = {
  "anthropic_beta",
  "anthropic_version",
  "cachedContent",
  "context_management",
  "include",
  "modalities",
  "prompt_cache_key",
  "prompt_cache_retention",
  "promptCacheKey",
  "provider",
  "reasoning",
  "reasoning_effort",
  "reasoningSummary",
  "safetySettings",
  "service_tier",
  "stop",
  "stop_sequences",
  "thinking",
  "tool_choice",
  "toolConfig",
  "truncation",
  "verbosity",
  NULL,
};
static const char *const schemas[] = {
  "functions", "generationConfig", "output_config", "output_format", "response_format", "text", "tools", NULL,
};

/* Members at any depth. */
static const char *const labels[] = {
  "detail", "format", "id",   "media_type", "mime_type", "mimeType", "model",
  "name",   "phase",  "role", "status",     "ttl",       "type",     NULL,
};
/* The provider wrote these itself, and refuses them if a byte has changed. */
static const char *const signed_members[] = {
  "encrypted_content", "encrypted_index",  "reasoning_details",
  "reasoning_opaque",  "signature",        "thinking",
  "thought_signature", "thoughtSignature", NULL,
};
static const char *const addresses[] = { "file_data", "image_url", "url", NULL };
/* A tool's arguments and results, whose members may have any name. */
static const char *const tool_data[] = { "args", "input", "response", NULL };

SkerryJsonRole
skerry_model_request_get_role (const char *member, const char *type, gboolean is_top)
{
  if (is_top && g_strv_contains (settings, member))
    return SKERRY_JSON_VERBATIM;
  if (is_top && g_strv_contains (schemas, member))
    return SKERRY_JSON_SCHEMA;
  if (!is_top && g_strv_contains (tool_data, member))
    return SKERRY_JSON_CONTENT;
  if (g_strv_contains (signed_members, member))
    return SKERRY_JSON_VERBATIM;
  if (g_strv_contains (labels, member) || g_str_has_suffix (member, "_id"))
    return SKERRY_JSON_LABEL;
  if (g_strv_contains (addresses, member))
    return SKERRY_JSON_ADDRESS;
  if (g_str_equal (member, "arguments"))
    return SKERRY_JSON_DOCUMENT;
  /* It is base64, except in Anthropic's plain text documents. */
  if (g_str_equal (member, "data") && !g_str_equal (type, "text"))
    return SKERRY_JSON_LABEL;
  return SKERRY_JSON_TEXT;
}
