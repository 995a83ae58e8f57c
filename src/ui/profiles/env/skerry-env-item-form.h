#pragma once

#include "ui/common/forms/skerry-form.h"
#include "ui/profiles/env/skerry-env-set-editor.h"

/* Adds or edits one variable or file. */
#define SKERRY_TYPE_ENV_ITEM_FORM (skerry_env_item_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvItemForm, skerry_env_item_form, SKERRY, ENV_ITEM_FORM, SkerryForm)

/* @edited is NULL for a new one. */
void skerry_env_item_form_present (SkerryEnvSetEditor *editor, SkerryEnvItemKind kind, SkerryEnvItem *edited);
