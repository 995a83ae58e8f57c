#include "config.h"

#include "gateway/providers/skerry-model-table.h"

#include <math.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "gateway/providers/skerry-provider.h"

#define DATE_LINE "# Skerry's table of models, format 1, of "
#define CREDIT "# From https://models.dev, under the MIT licence: see models.LICENSE.\n"
#define MAX_PRICE 100000
#define MAX_NAME_LENGTH 256
/* The largest provider has a tenth of this. Parsed, it takes many times as much. */
#define MAX_PROVIDER_SIZE (4 << 20)

static gboolean
is_name (const char *text)
{
  gsize length = 0;

  while (length <= MAX_NAME_LENGTH && g_ascii_isgraph (text[length]))
    length++;
  return length <= MAX_NAME_LENGTH && text[length] == '\0';
}

static gboolean
is_price (const SkerryModelPrice *price)
{
  const double amounts[] = { price->input, price->output, price->cache_read, price->cache_write, price->reasoning };

  for (gsize i = 0; i < G_N_ELEMENTS (amounts); i++)
    if (!isfinite (amounts[i]) || signbit (amounts[i]) || amounts[i] > MAX_PRICE)
      return FALSE;
  return TRUE;
}

/* Keeps the prices in order. FALSE if @price makes no sense, or there is no room. */
static gboolean
add_price (SkerryModelInfo *info, const SkerryModelPrice *price)
{
  guint at = info->n_prices;

  if (!is_price (price) || at == SKERRY_MAX_PRICE_TIERS || (at == 0) != (price->above == 0))
    return FALSE;
  for (; at > 0 && info->prices[at - 1].above > price->above; at--)
    info->prices[at] = info->prices[at - 1];
  info->prices[at] = *price;
  info->n_prices++;
  return TRUE;
}

guint64
skerry_read_token_count (JsonObject *object, const char *member)
{
  gint64 tokens = skerry_json_get_int (object, member, 0);

  return tokens > 0 && tokens <= SKERRY_MAX_TOKEN_COUNT ? tokens : 0;
}

static gboolean
read_price (SkerryModelInfo *info, JsonObject *cost, guint64 above)
{
  SkerryModelPrice price = { .above = above };

  price.input = skerry_json_get_double (cost, "input", -1);
  price.output = skerry_json_get_double (cost, "output", -1);
  price.cache_read = skerry_json_get_double (cost, "cache_read", price.input);
  /* The catalogue writes 0 for these two where they have no price of their own. */
  price.cache_write = skerry_json_get_double (cost, "cache_write", 0);
  price.cache_write = price.cache_write != 0 ? price.cache_write : price.input;
  price.reasoning = skerry_json_get_double (cost, "reasoning", 0);
  price.reasoning = price.reasoning != 0 ? price.reasoning : price.output;
  return add_price (info, &price);
}

static gboolean
read_prices (SkerryModelInfo *info, JsonObject *cost)
{
  JsonArray *tiers = skerry_json_get_array (cost, "tiers");
  JsonObject *older_tier = skerry_json_get_object (cost, "context_over_200k");

  info->n_prices = 0;
  if (cost == NULL)
    return TRUE;
  if (!read_price (info, cost, 0))
    return FALSE;
  for (guint i = 0; i < skerry_json_length (tiers); i++)
    {
      JsonObject *tier = skerry_json_object_at (tiers, i);
      guint64 above = skerry_read_token_count (skerry_json_get_object (tier, "tier"), "size");

      if (above > 0 && !read_price (info, tier, above))
        return FALSE;
    }
  return info->n_prices > 1 || older_tier == NULL || read_price (info, older_tier, 200000);
}

/* The catalogue gives a mode one price, though a long prompt costs more in it too. */
static void
copy_tiers (SkerryModelInfo *mode, const SkerryModelInfo *usual)
{
  if (mode->n_prices != 1 || usual->n_prices == 0 || usual->prices[0].input == 0)
    return;
  for (guint i = 1; i < usual->n_prices; i++)
    {
      const SkerryModelPrice *tier = &usual->prices[i];
      double factor = mode->prices[0].input / usual->prices[0].input;

      add_price (mode, &(SkerryModelPrice){ tier->above, tier->input * factor, tier->output * factor,
                                            tier->cache_read * factor, tier->cache_write * factor,
                                            tier->reasoning * factor });
    }
}

static void
append_line (GString *table, const char *provider, const char *model, const char *mode, const SkerryModelInfo *info)
{
  g_string_append_printf (table, "%s\t%s\t%s\t%" G_GUINT64_FORMAT "\t%" G_GUINT64_FORMAT "\t%d", provider, model, mode,
                          info->context, info->output, info->takes_images);
  for (guint i = 0; i < info->n_prices; i++)
    {
      const SkerryModelPrice *price = &info->prices[i];
      const double amounts[] = { price->input, price->output, price->cache_read, price->cache_write, price->reasoning };
      char number[G_ASCII_DTOSTR_BUF_SIZE];

      g_string_append_printf (table, "\t%" G_GUINT64_FORMAT, price->above);
      for (gsize j = 0; j < G_N_ELEMENTS (amounts); j++)
        g_string_append_printf (table, " %s", g_ascii_formatd (number, sizeof number, "%.8g", amounts[j]));
    }
  g_string_append_c (table, '\n');
}

static GList *
list_members (JsonObject *object)
{
  return object != NULL ? g_list_sort (json_object_get_members (object), (GCompareFunc) g_strcmp0) : NULL;
}

static void
append_modes (GString *table, const char *provider, const char *name, JsonObject *model, const SkerryModelInfo *usual)
{
  JsonObject *modes = skerry_json_get_object (skerry_json_get_object (model, "experimental"), "modes");
  g_autoptr (GList) titles = list_members (modes);

  for (GList *title = titles; title != NULL; title = title->next)
    {
      JsonObject *mode = skerry_json_get_object (modes, title->data);
      JsonObject *body = skerry_json_get_object (skerry_json_get_object (mode, "provider"), "body");
      const char *word = skerry_json_get_string (body, "service_tier") ?: skerry_json_get_string (body, "speed");
      SkerryModelInfo info = *usual;

      if (word == NULL || *word == '\0' || !is_name (word) ||
          !read_prices (&info, skerry_json_get_object (mode, "cost")) || info.n_prices == 0)
        continue;
      copy_tiers (&info, usual);
      append_line (table, provider, name, word, &info);
    }
}

static void
append_provider (GString *table, const char *provider, const char *json, gsize length)
{
  g_autoptr (JsonObject) root = length <= MAX_PROVIDER_SIZE ? skerry_json_parse_object (json, length, NULL) : NULL;
  JsonObject *models = skerry_json_get_object (root, "models");
  g_autoptr (GList) names = list_members (models);

  for (GList *name = names; name != NULL; name = name->next)
    {
      JsonObject *model = skerry_json_get_object (models, name->data);
      JsonObject *limit = skerry_json_get_object (model, "limit");
      g_auto (GStrv) inputs = skerry_json_dup_strv (skerry_json_get_object (model, "modalities"), "input");
      SkerryModelInfo info = {
        .context = skerry_read_token_count (limit, "context"),
        .output = skerry_read_token_count (limit, "output"),
        .takes_images = g_strv_contains ((const char *const *) inputs, "image"),
      };

      if (limit == NULL || !is_name (name->data) || !read_prices (&info, skerry_json_get_object (model, "cost")))
        continue;
      append_line (table, provider, name->data, "", &info);
      append_modes (table, provider, name->data, model, &info);
    }
}

/* The closing quote of the string that opens at @at, or @end. */
static const char *
skip_string (const char *at, const char *end)
{
  for (at++; at < end && *at != '"'; at++)
    if (*at == '\\' && at + 1 < end)
      at++;
  return at;
}

/* Finds the text of each object in the outermost one, by its name. A tree of the whole catalogue would take some 100
 * MB, and most of it is about other providers. NULL if the outermost object does not end. */
static GHashTable *
split_providers (GBytes *json)
{
  g_autoptr (GHashTable) parts =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  const char *text = g_bytes_get_size (json) > 0 ? g_bytes_get_data (json, NULL) : "";
  const char *end = text + g_bytes_get_size (json);
  g_autofree char *name = NULL;
  const char *start = text;
  gsize depth = 0;

  for (const char *at = text; at < end; at++)
    if (*at == '"')
      {
        const char *opening = at;

        at = skip_string (at, end);
        if (at == end)
          break;
        if (depth == 1)
          skerry_take_string (&name, g_strndup (opening + 1, at - opening - 1));
      }
    else if (*at == '{' && ++depth == 2)
      start = at;
    else if (*at == '}' && depth > 0)
      {
        if (--depth == 0)
          return g_steal_pointer (&parts);
        if (depth == 1 && skerry_provider_find (name) != NULL)
          g_hash_table_insert (parts, g_steal_pointer (&name), g_bytes_new_static (start, at + 1 - start));
      }
  return NULL;
}

GBytes *
skerry_model_table_convert (GBytes *json, const char *date, GError **error)
{
  g_autoptr (GHashTable) parts = split_providers (json);
  g_autoptr (GString) table = g_string_new (NULL);
  gsize count;
  const SkerryProvider *providers = skerry_provider_list (&count);

  if (parts == NULL || g_hash_table_size (parts) == 0)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, "It is not a whole catalogue of models");
      return NULL;
    }
  g_string_printf (table, DATE_LINE "%s\n" CREDIT, date);
  for (gsize i = 0; i < count; i++)
    {
      GBytes *part = g_hash_table_lookup (parts, providers[i].id);

      if (part != NULL)
        append_provider (table, providers[i].id, g_bytes_get_data (part, NULL), g_bytes_get_size (part));
    }
  return g_string_free_to_bytes (g_steal_pointer (&table));
}

static gboolean
parse_price (const char *text, SkerryModelInfo *info)
{
  SkerryModelPrice price;
  double *const amounts[] = { &price.input, &price.output, &price.cache_read, &price.cache_write, &price.reasoning };
  char *end;

  price.above = g_ascii_strtoull (text, &end, 10);
  for (gsize i = 0; i < G_N_ELEMENTS (amounts); i++)
    {
      if (end[0] != ' ' || !g_ascii_isdigit (end[1]))
        return FALSE;
      *amounts[i] = g_ascii_strtod (end, &end);
    }
  return *end == '\0' && add_price (info, &price);
}

gboolean
skerry_model_table_find (GBytes *table, const char *provider, const char *model, const char *mode,
                         SkerryModelInfo *info)
{
  gsize size;
  const char *text = g_bytes_get_data (table, &size);
  SkerryModelInfo found = { 0 };

  if (size == 0 || !is_name (model) || !is_name (mode))
    return FALSE;

  g_autofree char *key = g_strconcat ("\n", provider, "\t", model, "\t", mode, "\t", NULL);
  const char *start = memmem (text, size, key, strlen (key));
  const char *end = start != NULL ? memchr (start + 1, '\n', text + size - start - 1) : NULL;

  if (end == NULL)
    return FALSE;

  g_autofree char *line = g_strndup (start + strlen (key), end - start - strlen (key));
  g_auto (GStrv) fields = g_strsplit (line, "\t", -1);

  if (g_strv_length (fields) < 3 ||
      !g_ascii_string_to_unsigned (fields[0], 10, 0, SKERRY_MAX_TOKEN_COUNT, &found.context, NULL) ||
      !g_ascii_string_to_unsigned (fields[1], 10, 0, SKERRY_MAX_TOKEN_COUNT, &found.output, NULL))
    return FALSE;
  found.takes_images = g_str_equal (fields[2], "1");
  for (char **price = fields + 3; *price != NULL; price++)
    if (!parse_price (*price, &found))
      return FALSE;
  *info = found;
  return TRUE;
}

char *
skerry_model_table_dup_date (GBytes *table)
{
  gsize size;
  const char *text = g_bytes_get_data (table, &size);

  if (size < strlen (DATE_LINE "YYYY-MM-DD") || memcmp (text, DATE_LINE, strlen (DATE_LINE)) != 0)
    return NULL;
  return g_strndup (text + strlen (DATE_LINE), strlen ("YYYY-MM-DD"));
}

guint
skerry_model_table_count_priced (GBytes *table)
{
  gsize size;
  const char *text = g_bytes_get_data (table, &size);
  guint count = 0;

  /* The first price of a line is for prompts above 0, and a free model's has nothing but zeros. */
  for (gsize i = 0; i + 5 < size; i++)
    if (memcmp (text + i, "\t0 ", 3) == 0 && memcmp (text + i + 3, "0 ", 2) != 0)
      count++;
  return count;
}
