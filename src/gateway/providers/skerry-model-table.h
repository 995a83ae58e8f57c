#pragma once

/* The compact form of the catalogue models.dev, which is searched where it lies. Any thread may use these functions.
 *
 * A table is text. Lines that start with # come first, and one of them has the date. Each other line has, between tabs:
 * the provider, the model, a mode or nothing, the sizes of the context and the output, 1 if it takes images, and then
 * any number of prices. A price is the members of SkerryModelPrice in order, between spaces. */

#include <json-glib/json-glib.h>

#define SKERRY_MAX_PRICE_TIERS 6
#define SKERRY_MAX_TOKEN_COUNT 1000000000

/* Dollars for a million tokens. All are filled in: where the catalogue names no price for the cache, it is that of
 * input, and for reasoning that of output. */
typedef struct
{
  guint64 above; /* It holds for the whole of a request whose prompt, cached tokens included, has more tokens. */
  double input;
  double output;
  double cache_read;
  double cache_write;
  double reasoning;
} SkerryModelPrice;

typedef struct
{
  guint64 context; /* In tokens, or 0 if unknown. */
  guint64 output;  /* The longest reply in tokens, or 0 if unknown. */
  gboolean takes_images;
  guint n_prices; /* 0 if the price is unknown. A model that is free has one price, of zeros. */
  SkerryModelPrice prices[SKERRY_MAX_PRICE_TIERS]; /* By rising `above`, of which the first is 0. */
} SkerryModelInfo;

/* 0 unless @member is a number of tokens that makes sense. */
guint64 skerry_read_token_count (JsonObject *object, const char *member);

/* Blocks. Makes a table, dated @date, of the models of Skerry's providers in @json, which is the catalogue's api.json.
 * It leaves out a model that makes no sense, and fails if @json is no catalogue. */
GBytes *skerry_model_table_convert (GBytes *json, const char *date, GError **error);

/* Leaves @info alone unless there is a sound line for exactly these. */
gboolean skerry_model_table_find (GBytes *table, const char *provider, const char *model, const char *mode,
                                  SkerryModelInfo *info);
/* Its date as YYYY-MM-DD, or NULL if it is not a table. */
char *skerry_model_table_dup_date (GBytes *table);
/* How many of its models cost something. */
guint skerry_model_table_count_priced (GBytes *table);
