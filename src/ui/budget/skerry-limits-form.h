#pragma once

#include "gateway/budget/skerry-budget.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog that changes a budget. */
#define SKERRY_TYPE_LIMITS_FORM (skerry_limits_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLimitsForm, skerry_limits_form, SKERRY, LIMITS_FORM, SkerryForm)

/* A NULL @budget is that of all sandboxes together. */
void skerry_limits_form_present (GtkWidget *parent, SkerryBudget *budget);
