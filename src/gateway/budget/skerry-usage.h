#pragma once

#include <json-glib/json-glib.h>

/* What model requests have used. These are plain values, for any thread. */

/* No token is in two of these, however a provider's format adds them up. */
typedef struct
{
  gint64 input;
  gint64 cache_read;
  gint64 cache_write;
  gint64 output;
  gint64 reasoning;
} SkerryTokenCounts;

typedef struct
{
  gint64 requests;
  gint64 estimates; /* Requests for which the provider gave no figures, so that Skerry estimated them. */
  SkerryTokenCounts tokens;
  double dollars;         /* For the tokens that have a price. */
  gint64 unpriced_tokens; /* Tokens whose price is unknown. While there are any, @dollars is not the whole cost. */
  gint64 limited_tokens;  /* Tokens that count towards a token limit: the unpriced, and those with a doubtful price. */
} SkerryUsage;

/* One model's use by one sandbox on one day. */
typedef struct
{
  char *day;     /* The local date, such as "2027-01-31". */
  char *account; /* The budget that paid. It is the sandbox's own ID, unless that draws on another's budget. */
  char *sandbox;
  char *sandbox_name; /* Its last name, since the row outlives the sandbox. */
  char *provider;
  char *model;
  SkerryUsage usage;
} SkerryUsageRow;

gint64 skerry_token_counts_sum (const SkerryTokenCounts *self);
void skerry_usage_add (SkerryUsage *self, const SkerryUsage *more);
/* The stored form, as members of @object. For reading, it may be NULL. */
void skerry_usage_write_json (const SkerryUsage *self, JsonObject *object);
SkerryUsage skerry_usage_from_json (JsonObject *object);

SkerryUsageRow *skerry_usage_row_copy (const SkerryUsageRow *self);
void skerry_usage_row_free (SkerryUsageRow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryUsageRow, skerry_usage_row_free)
/* Equal for rows of the same day, account, sandbox, provider and model. */
char *skerry_usage_row_dup_key (const SkerryUsageRow *self);

/* The stored form. */
JsonObject *skerry_usage_row_to_json (const SkerryUsageRow *self);
/* NULL if @object, which may be NULL, is not a row. */
SkerryUsageRow *skerry_usage_row_from_json (JsonObject *object);
