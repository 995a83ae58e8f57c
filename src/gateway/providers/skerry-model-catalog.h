#pragma once

/* What models cost and how much they take, from the public catalogue models.dev. A table of it is built in, and a newer
 * one may take its place while Skerry runs. Any thread may look a model up, which takes microseconds and allocates
 * nothing that lasts. Nothing from a container ever enters the table. */

#include "gateway/providers/skerry-account.h"
#include "gateway/providers/skerry-model-table.h"

/* Fills @info, or zeroes it and gives FALSE for a model that the catalogue does not have at @account's provider.
 * @model and @mode may be any text. @mode is the `service_tier` or `speed` of a request, such as "priority" or "fast",
 * or NULL; one without a price of its own has the usual price. */
gboolean skerry_model_catalog_lookup (const SkerryAccount *account, const char *model, const char *mode,
                                      SkerryModelInfo *info);
/* The price for a prompt of that many tokens, or NULL if it is unknown. */
const SkerryModelPrice *skerry_model_info_get_price (const SkerryModelInfo *info, guint64 prompt_tokens);

/* The table that is built in. skerry-model-table.h describes the format. */
GBytes *skerry_model_catalog_dup_built_in (void);
/* Whether that has a model of exactly this name. */
gboolean skerry_model_catalog_has_built_in (const char *provider, const char *model);
/* Looks in @table from now on, or with NULL no longer. A model that it lacks is still found in the built-in table. */
void skerry_model_catalog_set_newer (GBytes *table);
