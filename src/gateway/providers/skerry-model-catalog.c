#include "gateway/providers/skerry-model-catalog.h"

GResource *skerry_models_get_resource (void);

G_LOCK_DEFINE_STATIC (newer);
static GBytes *newer;

GBytes *
skerry_model_catalog_dup_built_in (void)
{
  return g_resource_lookup_data (skerry_models_get_resource (), "/io/github/skerry/Skerry/models.tsv", 0, NULL);
}

void
skerry_model_catalog_set_newer (GBytes *table)
{
  G_LOCK (newer);
  g_clear_pointer (&newer, g_bytes_unref);
  newer = table != NULL ? g_bytes_ref (table) : NULL;
  G_UNLOCK (newer);
}

static gboolean
find_in (GBytes *table, const char *provider, const char *model, const char *mode, SkerryModelInfo *info)
{
  return (mode != NULL && skerry_model_table_find (table, provider, model, mode, info)) ||
         skerry_model_table_find (table, provider, model, "", info);
}

static gboolean
find (const char *provider, const char *model, const char *mode, SkerryModelInfo *info)
{
  g_autoptr (GBytes) built_in = skerry_model_catalog_dup_built_in ();
  gboolean found;

  G_LOCK (newer);
  found = newer != NULL && find_in (newer, provider, model, mode, info);
  G_UNLOCK (newer);
  return found || find_in (built_in, provider, model, mode, info);
}

/* Providers take, and answer with, names that add a date or one of OpenRouter's ways of routing to the model's own. */
static char *
dup_plain_name (const char *model)
{
  static GRegex *additions;

  if (g_once_init_enter (&additions))
    g_once_init_leave (&additions, g_regex_new ("^models/|(-20\\d\\d-?\\d\\d-?\\d\\d)?(:(nitro|floor|online|exacto))*$",
                                                G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, G_REGEX_MATCH_DEFAULT, NULL));
  return g_regex_replace_literal (additions, model, -1, 0, "", G_REGEX_MATCH_DEFAULT, NULL);
}

gboolean
skerry_model_catalog_lookup (const SkerryAccount *account, const char *model, const char *mode, SkerryModelInfo *info)
{
  const SkerryProvider *provider = skerry_account_get_priced_provider (account);
  g_autofree char *plain = NULL;

  *info = (SkerryModelInfo){ 0 };
  if (provider == NULL || model == NULL)
    return FALSE;
  if (find (provider->id, model, mode, info))
    return TRUE;
  plain = dup_plain_name (model);
  return plain != NULL && !g_str_equal (plain, model) && find (provider->id, plain, mode, info);
}

gboolean
skerry_model_catalog_has_built_in (const char *provider, const char *model)
{
  g_autoptr (GBytes) built_in = skerry_model_catalog_dup_built_in ();
  SkerryModelInfo info;

  return skerry_model_table_find (built_in, provider, model, "", &info);
}

const SkerryModelPrice *
skerry_model_info_get_price (const SkerryModelInfo *info, guint64 prompt_tokens)
{
  for (guint i = info->n_prices; i > 0; i--)
    if (i == 1 || prompt_tokens > info->prices[i - 1].above)
      return &info->prices[i - 1];
  return NULL;
}
