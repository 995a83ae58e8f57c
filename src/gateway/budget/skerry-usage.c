#include "gateway/budget/skerry-usage.h"

#include "base/skerry-json.h"

/* Sums stop here, so that no figure from a provider or a damaged file can overflow one. */
#define MAX_COUNT ((gint64) 1 << 53)

static const struct
{
  const char *name;
  gsize offset;
} counts[] = {
  { "requests", G_STRUCT_OFFSET (SkerryUsage, requests) },
  { "estimates", G_STRUCT_OFFSET (SkerryUsage, estimates) },
  { "input", G_STRUCT_OFFSET (SkerryUsage, tokens.input) },
  { "cacheRead", G_STRUCT_OFFSET (SkerryUsage, tokens.cache_read) },
  { "cacheWrite", G_STRUCT_OFFSET (SkerryUsage, tokens.cache_write) },
  { "output", G_STRUCT_OFFSET (SkerryUsage, tokens.output) },
  { "reasoning", G_STRUCT_OFFSET (SkerryUsage, tokens.reasoning) },
  { "unpriced", G_STRUCT_OFFSET (SkerryUsage, unpriced_tokens) },
  { "limited", G_STRUCT_OFFSET (SkerryUsage, limited_tokens) },
};

#define COUNT(usage, index) G_STRUCT_MEMBER (gint64, usage, counts[index].offset)

gint64
skerry_token_counts_sum (const SkerryTokenCounts *self)
{
  return self->input + self->cache_read + self->cache_write + self->output + self->reasoning;
}

void
skerry_usage_add (SkerryUsage *self, const SkerryUsage *more)
{
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    COUNT (self, i) = MIN (COUNT (self, i) + COUNT (more, i), MAX_COUNT);
  self->dollars += more->dollars;
}

void
skerry_usage_write_json (const SkerryUsage *self, JsonObject *object)
{
  json_object_set_member (object, "dollars", skerry_json_double (self->dollars));
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    if (COUNT (self, i) != 0)
      json_object_set_int_member (object, counts[i].name, COUNT (self, i));
}

SkerryUsage
skerry_usage_from_json (JsonObject *object)
{
  SkerryUsage usage = { .dollars = CLAMP (skerry_json_get_double (object, "dollars", 0), 0, (double) MAX_COUNT) };

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    COUNT (&usage, i) = CLAMP (skerry_json_get_int (object, counts[i].name, 0), 0, MAX_COUNT);
  return usage;
}

SkerryUsageRow *
skerry_usage_row_copy (const SkerryUsageRow *self)
{
  SkerryUsageRow *copy = g_new (SkerryUsageRow, 1);

  *copy = (SkerryUsageRow){
    .day = g_strdup (self->day),
    .account = g_strdup (self->account),
    .sandbox = g_strdup (self->sandbox),
    .sandbox_name = g_strdup (self->sandbox_name),
    .provider = g_strdup (self->provider),
    .model = g_strdup (self->model),
    .usage = self->usage,
  };
  return copy;
}

void
skerry_usage_row_free (SkerryUsageRow *self)
{
  g_free (self->day);
  g_free (self->account);
  g_free (self->sandbox);
  g_free (self->sandbox_name);
  g_free (self->provider);
  g_free (self->model);
  g_free (self);
}

char *
skerry_usage_row_dup_key (const SkerryUsageRow *self)
{
  return g_strjoin ("\n", self->day, self->account, self->sandbox, self->provider, self->model, NULL);
}

JsonObject *
skerry_usage_row_to_json (const SkerryUsageRow *self)
{
  JsonObject *object =
      skerry_json_new ("day", skerry_json_string (self->day), "account", skerry_json_string (self->account), "sandbox",
                       skerry_json_string (self->sandbox), "name", skerry_json_string (self->sandbox_name), "provider",
                       skerry_json_string (self->provider), "model", skerry_json_string (self->model), NULL);

  skerry_usage_write_json (&self->usage, object);
  return object;
}

SkerryUsageRow *
skerry_usage_row_from_json (JsonObject *object)
{
  SkerryUsageRow row = {
    .day = (char *) skerry_json_get_string (object, "day"),
    .account = (char *) skerry_json_get_string (object, "account"),
    .sandbox = (char *) skerry_json_get_string (object, "sandbox"),
    .sandbox_name = (char *) skerry_json_get_string (object, "name"),
    .provider = (char *) skerry_json_get_string (object, "provider"),
    .model = (char *) skerry_json_get_string (object, "model"),
    .usage = skerry_usage_from_json (object),
  };

  if (!row.day || !row.account || !row.sandbox || !row.sandbox_name || !row.provider || !row.model)
    return NULL;
  return skerry_usage_row_copy (&row);
}
