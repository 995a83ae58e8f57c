#pragma once

#include <adwaita.h>

#include "gateway/tokens/skerry-tokens.h"

/* Lists tokens and lets the user add, change and remove them, and take those that were found in the project. */
#define SKERRY_TYPE_TOKENS_GROUP (skerry_tokens_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTokensGroup, skerry_tokens_group, SKERRY, TOKENS_GROUP, AdwPreferencesGroup)

/* Changes to @tokens are made at once. With NULL, for a sandbox or profile that is not made yet, the group collects
 * them, and adds them to the tokens that it gets later. Other tokens than before clear the offers. */
void skerry_tokens_group_set_tokens (SkerryTokensGroup *self, SkerryTokens *tokens);
/* @offers holds SkerryCredential, or is NULL. */
void skerry_tokens_group_set_offers (SkerryTokensGroup *self, GPtrArray *offers);

/* The SkerryCredential that it has collected. */
GPtrArray *skerry_tokens_group_get_pending (SkerryTokensGroup *self);
void skerry_tokens_group_clear_pending (SkerryTokensGroup *self);
