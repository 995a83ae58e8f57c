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
