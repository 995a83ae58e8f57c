#pragma once

#include "ui/common/forms/skerry-form.h"

/* The dialog that sets the user's own price for a model. */
#define SKERRY_TYPE_PRICE_FORM (skerry_price_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPriceForm, skerry_price_form, SKERRY, PRICE_FORM, SkerryForm)

/* With NULL for @provider and @model, it asks for those too. */
void skerry_price_form_present (GtkWidget *parent, const char *provider, const char *model);
