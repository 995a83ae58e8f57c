#include "ui/common/forms/skerry-form.h"

#include "ui/common/rows/skerry-text-row.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/rows/skerry-value-row.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

#define WIDTH 520

typedef struct
{
  gboolean submitting;
} SkerryFormPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryForm, skerry_form, ADW_TYPE_PREFERENCES_PAGE)

static void
accepted_cb (SkerryForm *self)
{
  SkerryFormPrivate *priv = skerry_form_get_instance_private (self);

  if (priv->submitting)
    return;
  priv->submitting = TRUE;
  skerry_field_clear_errors (GTK_WIDGET (self));
  SKERRY_FORM_GET_CLASS (self)->submit (self);
}

/* In a text view Enter breaks the line. */
static gboolean
accept_pressed_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  accepted_cb (SKERRY_FORM (widget));
  return TRUE;
}

static void
skerry_form_class_init (SkerryFormClass *klass)
{
  g_type_ensure (SKERRY_TYPE_TEXT_ROW);
  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  g_type_ensure (SKERRY_TYPE_VALUE_ROW);
}

static void
skerry_form_init (SkerryForm *self)
{
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (shortcuts, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (shortcuts),
                                        gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Return, GDK_CONTROL_MASK),
                                                          gtk_callback_action_new (accept_pressed_cb, NULL, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self), shortcuts);
}

void
skerry_form_present (gpointer self, GtkWidget *parent, const char *title, const char *accept_label)
{
  GtkWidget *accept = gtk_button_new_with_mnemonic (accept_label);

  g_signal_connect_object (accept, "clicked", G_CALLBACK (accepted_cb), self, G_CONNECT_SWAPPED);
  skerry_dialog_present_form (parent, title, self, accept, WIDTH);
}

void
skerry_form_finish (gpointer self, const GError *error, gpointer row)
{
  SkerryFormPrivate *priv = skerry_form_get_instance_private (self);

  priv->submitting = FALSE;
  if (!gtk_widget_get_mapped (self))
    return;

  if (error == NULL)
    skerry_dialog_close (self);
  else if (row == NULL || !gtk_widget_is_visible (row))
    skerry_show_failure (self, _ ("Could Not Save"), error->message);
  else
    {
      skerry_field_report (row, error);
      skerry_field_focus_error (self);
    }
}

void
skerry_form_reject (gpointer self)
{
  SkerryFormPrivate *priv = skerry_form_get_instance_private (self);

  priv->submitting = FALSE;
  skerry_field_focus_error (self);
}
