#pragma once

#include "profiles/env/skerry-env-set.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog that adds or edits one variable or file. */
#define SKERRY_TYPE_ENV_ITEM_FORM (skerry_env_item_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvItemForm, skerry_env_item_form, SKERRY, ENV_ITEM_FORM, SkerryForm)

/* Applies @edit, or fails with the reason, which the form then shows. */
typedef gboolean (*SkerryEnvItemPutFunc) (GtkWidget *editor, SkerryEnvItemEdit *edit, GError **error);

/* Opens it over @editor. @edited is NULL for a new one. */
void skerry_env_item_form_present (GtkWidget *editor, SkerryEnvItemPutFunc put, SkerryEnvItemKind kind,
                                   SkerryEnvItem *edited);
