#pragma once

#include "ui/common/forms/skerry-form.h"

/* Edits the General instruction. */
#define SKERRY_TYPE_INSTRUCTION_FORM (skerry_instruction_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInstructionForm, skerry_instruction_form, SKERRY, INSTRUCTION_FORM, SkerryForm)

void skerry_instruction_form_present (GtkWidget *parent);
