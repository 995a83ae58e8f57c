#include "ui/common/rows/skerry-field-row.h"

#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-desktop.h"

#include <glib/gi18n.h>

struct _SkerryFieldRow
{
  AdwActionRow parent_instance;
  GtkWidget *copy_button;
  GtkWidget *open_button;
};

G_DEFINE_FINAL_TYPE (SkerryFieldRow, skerry_field_row, ADW_TYPE_ACTION_ROW)

enum
{
  PROP_COPYABLE = 1,
  PROP_LINK,
};

static void
copy_clicked_cb (GtkWidget *row)
{
  skerry_copy_text (row, adw_action_row_get_subtitle (ADW_ACTION_ROW (row)));
}

static void
open_clicked_cb (GtkWidget *row)
{
  skerry_open_uri (row, adw_action_row_get_subtitle (ADW_ACTION_ROW (row)));
}

static GtkWidget *
add_button (SkerryFieldRow *self, const char *icon, GCallback callback)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "valign", GTK_ALIGN_CENTER, "has-frame", FALSE,
                                    "visible", FALSE, NULL);

  g_signal_connect_swapped (button, "clicked", callback, self);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), button);
  return button;
}

/* Takes @name. */
static void
name_button (GtkWidget *button, char *name)
{
  gtk_widget_set_tooltip_text (button, name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_free (name);
}

static void
title_changed_cb (SkerryFieldRow *self)
{
  const char *title = adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self));

  /* Translators: %s is a field's title, such as “Web URL”. */
  name_button (self->copy_button, g_strdup_printf (_ ("Copy %s"), title));
  /* Translators: %s is a field's title, such as “Web URL”. */
  name_button (self->open_button, g_strdup_printf (_ ("Open %s"), title));
}

static void
skerry_field_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryFieldRow *self = SKERRY_FIELD_ROW (object);

  gtk_widget_set_visible (id == PROP_COPYABLE ? self->copy_button : self->open_button, g_value_get_boolean (value));
}

static void
skerry_field_row_class_init (SkerryFieldRowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_field_row_set_property;
  g_object_class_install_property (object_class, PROP_COPYABLE,
                                   g_param_spec_boolean ("copyable", NULL, NULL, FALSE, G_PARAM_WRITABLE));
  g_object_class_install_property (object_class, PROP_LINK,
                                   g_param_spec_boolean ("link", NULL, NULL, FALSE, G_PARAM_WRITABLE));
}

static void
skerry_field_row_init (SkerryFieldRow *self)
{
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (self), FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "field");
  self->open_button = add_button (self, "skerry-open-link-symbolic", G_CALLBACK (open_clicked_cb));
  self->copy_button = add_button (self, "edit-copy-symbolic", G_CALLBACK (copy_clicked_cb));
  g_signal_connect (self, "notify::title", G_CALLBACK (title_changed_cb), NULL);
}

void
skerry_field_row_set_value (SkerryFieldRow *self, const char *value)
{
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), value != NULL ? value : "");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  value != NULL ? value : "", -1);
  gtk_widget_set_visible (GTK_WIDGET (self), value != NULL);
}
