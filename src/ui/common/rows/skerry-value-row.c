#include "ui/common/rows/skerry-value-row.h"

#include "ui/common/forms/skerry-field.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryValueRow
{
  SkerryControlRow parent_instance;
  GtkWidget *entry;
};

G_DEFINE_FINAL_TYPE (SkerryValueRow, skerry_value_row, SKERRY_TYPE_CONTROL_ROW)

static gboolean
skerry_value_row_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (SKERRY_VALUE_ROW (widget)->entry);
}

static void
skerry_value_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gtk_entry_set_placeholder_text (GTK_ENTRY (SKERRY_VALUE_ROW (object)->entry), g_value_get_string (value));
}

static void
skerry_value_row_class_init (SkerryValueRowClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = skerry_value_row_set_property;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_value_row_grab_focus;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_string ("placeholder", NULL, NULL, NULL, G_PARAM_WRITABLE));
}

static void
skerry_value_row_init (SkerryValueRow *self)
{
  self->entry = g_object_new (GTK_TYPE_ENTRY, "valign", GTK_ALIGN_CENTER, "width-chars", 12, "max-width-chars", 22,
                              "activates-default", TRUE, "input-hints", GTK_INPUT_HINT_NO_SPELLCHECK, NULL);
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (self), FALSE);
  skerry_row_narrow_subtitle (GTK_WIDGET (self));
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->entry);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self), self->entry);
  skerry_field_set_input (GTK_WIDGET (self), self->entry);
}
