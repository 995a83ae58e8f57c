#include "config.h"

#include "ui/changes/skerry-omission-list.h"

#include "ui/changes/skerry-row-factory.h"
#include "ui/common/focus/skerry-tab-stop.h"
#include "ui/compat/skerry-dialogs.h"
#include "workspace/checkpoints/skerry-diff.h"

#include <glib/gi18n.h>

static GtkWidget *
build_row (const char *text, GtkListItem *item, gpointer user_data)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", 2);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_widget_add_css_class (row, "omission-row");
  gtk_box_append (GTK_BOX (row), g_object_new (GTK_TYPE_LABEL, "label", lines[0], "tooltip-text", lines[0], "xalign",
                                               0.F, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  if (lines[1] != NULL)
    gtk_box_append (GTK_BOX (row),
                    g_object_new (GTK_TYPE_LABEL, "label", lines[1], "xalign", 0.F, "wrap", TRUE, "css-classes",
                                  (const char *[]){ "caption", "dim-label", NULL }, NULL));
  gtk_list_item_set_activatable (item, FALSE);
  return row;
}

GtkWidget *
skerry_label_list_new (GPtrArray *labels, const char *name)
{
  GtkStringList *rows = gtk_string_list_new (NULL);
  GtkListItemFactory *factory = skerry_row_factory_new (build_row, NULL);

  for (guint i = 0; i < labels->len; i++)
    gtk_string_list_append (rows, labels->pdata[i]);

  GtkWidget *view = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (rows))), factory);

  gtk_list_view_set_show_separators (GTK_LIST_VIEW (view), labels->len > 1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);

  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "hscrollbar-policy", GTK_POLICY_NEVER,
                                      "vscrollbar-policy", labels->len > 3 ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER,
                                      "propagate-natural-height", TRUE, "max-content-height", 240, "overflow",
                                      GTK_OVERFLOW_HIDDEN, "css-classes", (const char *[]){ "card", NULL }, NULL);

  return skerry_tab_stop_new (scroller);
}

void
skerry_tell_of_omissions (GtkWidget *parent, const char *heading, const char *body, GPtrArray *omissions)
{
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < omissions->len; i++)
    {
      SkerryOmission *omission = omissions->pdata[i];

      g_ptr_array_add (texts, g_strconcat (omission->label, "\n", omission->reason, NULL));
    }
  skerry_alert_async (parent, heading, body, skerry_label_list_new (texts, heading), responses, NULL, NULL);
}
