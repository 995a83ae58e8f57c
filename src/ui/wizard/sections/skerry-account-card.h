#pragma once

#include <adwaita.h>

#include "sandboxes/skerry-sandbox.h"

/* The ID, or its start, of an account at an address that the user typed. */
#define SKERRY_CUSTOM_ACCOUNT_ID "custom"

/* One provider's address, key and model, with a button that tests them. Signal "remove": the user wants it gone. */
#define SKERRY_TYPE_ACCOUNT_CARD (skerry_account_card_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAccountCard, skerry_account_card, SKERRY, ACCOUNT_CARD, AdwBin)

/* @edited may be NULL. */
GtkWidget *skerry_account_card_new (const SkerryAccount *account, SkerrySandbox *edited);
const char *skerry_account_card_get_id (SkerryAccountCard *self);
void skerry_account_card_focus_first_field (SkerryAccountCard *self);
/* The row for errors about the account as a whole. */
GtkWidget *skerry_account_card_get_header (SkerryAccountCard *self);
/* Adds all that its fields hold to @text, unchecked. */
void skerry_account_card_append_typed (SkerryAccountCard *self, GString *text);
/* NULL after showing what is wrong. */
SkerryAccount *skerry_account_card_dup_account (SkerryAccountCard *self);
