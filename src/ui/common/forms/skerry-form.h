#pragma once

#include "ui/common/forms/skerry-field.h"

/* The fields of a dialog that has Cancel and one other button. It stays open, as typed, until the core accepts them. */
#define SKERRY_TYPE_FORM (skerry_form_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryForm, skerry_form, SKERRY, FORM, AdwPreferencesPage)

struct _SkerryFormClass
{
  AdwPreferencesPageClass parent_class;

  /* Ends, now or later, in skerry_form_finish() or skerry_form_reject(). */
  void (*submit) (SkerryForm *self);
};

/* @accept_label has a mnemonic. */
void skerry_form_present (gpointer self, GtkWidget *parent, const char *title, const char *accept_label);
/* Closes the dialog if @error is NULL. Else shows it under @row, or in an alert if that is NULL. */
void skerry_form_finish (gpointer self, const GError *error, gpointer row);
/* Keeps the dialog open, for fields that show their own errors. */
void skerry_form_reject (gpointer self);
