#include "ui/common/skerry-widgets.h"

#include "base/skerry-paths.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

void
skerry_widget_name (gpointer widget, const char *format, ...)
{
  g_autofree char *name = NULL;
  va_list arguments;

  va_start (arguments, format);
  name = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void
skerry_drop_down_name_button (GtkDropDown *drop_down)
{
  gtk_accessible_update_relation (GTK_ACCESSIBLE (gtk_widget_get_first_child (GTK_WIDGET (drop_down))),
                                  GTK_ACCESSIBLE_RELATION_LABELLED_BY, drop_down, NULL, -1);
}

void
skerry_show_badge (GtkLabel *label, const char *text, const char *style)
{
  skerry_show_text (label, text);
  gtk_widget_set_css_classes (GTK_WIDGET (label), (const char *[]){ "status-badge", style, NULL });
}

void
skerry_show_text (GtkLabel *label, const char *text)
{
  gtk_label_set_text (label, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL && *text != '\0');
}

void
skerry_mark_current_page (GtkWidget *button, gboolean current)
{
  (current ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (button, "current");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  current ? _ ("Current page") : "", -1);
}

void
skerry_row_narrow_subtitle (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget) && gtk_widget_has_css_class (widget, "subtitle"))
    gtk_label_set_max_width_chars (GTK_LABEL (widget), 1);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    skerry_row_narrow_subtitle (child);
}

void
skerry_combo_row_explain (AdwComboRow *row, const char *subtitle)
{
  skerry_row_narrow_subtitle (GTK_WIDGET (row));
  adw_action_row_set_subtitle (ADW_ACTION_ROW (row), subtitle);
}

void
skerry_show_failure (gpointer widget, const char *heading, const char *message)
{
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };

  if (gtk_widget_get_root (widget) != NULL)
    skerry_alert_async (widget, heading, message, NULL, responses, NULL, NULL);
}

char *
skerry_dup_display_path (const char *path)
{
  const char *home = g_get_home_dir ();
  g_autofree char *shortened =
      strlen (home) > 1 && skerry_path_is_within (path, home) ? g_strconcat ("~", path + strlen (home), NULL) : NULL;

  return g_filename_display_name (shortened != NULL ? shortened : path);
}
