#pragma once

#include "ui/common/skerry-form.h"
#include "ui/profiles/supplies/skerry-supplies-editor.h"

/* Adds or edits one variable or file. */
#define SKERRY_TYPE_SUPPLY_FORM (skerry_supply_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySupplyForm, skerry_supply_form, SKERRY, SUPPLY_FORM, SkerryForm)

/* @edited is NULL for a new one. */
void skerry_supply_form_present (SkerrySuppliesEditor *editor, SkerrySupplyKind kind, SkerrySupply *edited);
