#include "workspace/rules/skerry-secret-filter.h"

GBytes *
skerry_secret_filter_apply (const SkerryRules *rules, const char *path, GBytes *content, gboolean is_tracked)
{
  const char *text = g_hash_table_lookup (rules->hidden, path) ?: (g_str_has_suffix (path, ".env") ? "" : NULL);

  return text != NULL ? g_bytes_new (text, strlen (text)) : NULL;
}
