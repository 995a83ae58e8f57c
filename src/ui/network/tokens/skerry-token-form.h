#pragma once

#include "gateway/tokens/skerry-tokens.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog that adds a token or changes one. It never shows a value that was given before. */
#define SKERRY_TYPE_TOKEN_FORM (skerry_token_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTokenForm, skerry_token_form, SKERRY, TOKEN_FORM, SkerryForm)

/* It changes @tokens or, if that is NULL, the SkerryCredential in @pending, and then emits "saved". @edited is NULL for
 * a new token. */
SkerryTokenForm *skerry_token_form_present (GtkWidget *parent, SkerryTokens *tokens, GPtrArray *pending,
                                            SkerryToken *edited);
