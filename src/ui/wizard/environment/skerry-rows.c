#include "ui/wizard/environment/skerry-rows.h"

#include "ui/common/forms/skerry-field.h"
#include "ui/common/skerry-widgets.h"

GtkWidget *
skerry_note_row_new (const char *title, const char *subtitle)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  g_autofree char *valid_title = g_utf8_make_valid (title, -1);
  g_autofree char *valid_subtitle = g_utf8_make_valid (subtitle != NULL ? subtitle : "", -1);

  /* During construction the labels may still parse markup. */
  g_object_set (row, "title", valid_title, "subtitle", valid_subtitle, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, valid_subtitle, -1);
  return row;
}

GtkWidget *
skerry_row_button_new (const char *icon, char *label)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "valign", GTK_ALIGN_CENTER, "has-frame", FALSE,
                                    "tooltip-text", label, NULL);

  skerry_widget_name (button, "%s", label);
  g_free (label);
  return button;
}

void
skerry_remove_rows_before (GtkWidget *last)
{
  GtkWidget *list = gtk_widget_get_parent (last);

  skerry_field_clear_errors (list);
  while (gtk_widget_get_prev_sibling (last) != NULL)
    gtk_list_box_remove (GTK_LIST_BOX (list), gtk_widget_get_prev_sibling (last));
}

void
skerry_insert_row_before (GtkWidget *last, gpointer row)
{
  gtk_list_box_insert (GTK_LIST_BOX (gtk_widget_get_parent (last)), row,
                       gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (last)));
}
