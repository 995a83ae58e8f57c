#pragma once

#include "profiles/skerry-file-choices.h"
#include "ui/common/forms/skerry-form.h"

/* Asks for a path and what to do with it. Signal "added": its choices have one more, and passed the check. */
#define SKERRY_TYPE_CHOICE_FORM (skerry_choice_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChoiceForm, skerry_choice_form, SKERRY, CHOICE_FORM, SkerryForm)

/* It works on a copy of @choices, and is destroyed when it closes. */
SkerryChoiceForm *skerry_choice_form_present (GtkWidget *parent, const SkerryFileChoices *choices,
                                              gboolean for_profile);
const SkerryFileChoices *skerry_choice_form_get_choices (SkerryChoiceForm *self);
