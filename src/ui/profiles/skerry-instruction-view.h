#pragma once

#include "profiles/skerry-profile-draft.h"

#include <gtk/gtk.h>

/* A dialog with what the model would receive if @draft were saved. @general is NULL for the stored General one. */
void skerry_view_instruction (GtkWidget *parent, const SkerryProfileDraft *draft, const char *general);
