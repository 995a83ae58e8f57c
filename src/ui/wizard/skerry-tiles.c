#include "ui/wizard/skerry-tiles.h"

#define KEYWORDS_KEY "skerry-keywords"

void
skerry_tiles_add (GtkFlowBox *tiles, GtkWidget *button, const char *keywords)
{
  GtkWidget *cell = g_object_new (GTK_TYPE_FLOW_BOX_CHILD, "child", button, "focusable", FALSE, NULL);

  /* Tab gets stuck at a sensitive cell that has nothing to focus. */
  g_object_bind_property (button, "sensitive", cell, "sensitive", G_BINDING_SYNC_CREATE);
  g_object_set_data_full (G_OBJECT (cell), KEYWORDS_KEY, g_utf8_casefold (keywords, -1), g_free);
  gtk_widget_add_css_class (button, "card");
  gtk_widget_add_css_class (GTK_WIDGET (tiles), "tiles");
  gtk_flow_box_append (tiles, cell);
}

GtkWidget *
skerry_tiles_search (GtkFlowBox *tiles, const char *query)
{
  g_autofree char *wanted = g_strstrip (g_utf8_casefold (query, -1));
  GtkFlowBoxChild *cell;
  GtkWidget *first = NULL;

  for (int i = 0; (cell = gtk_flow_box_get_child_at_index (tiles, i)) != NULL; i++)
    {
      gboolean matches = strstr (g_object_get_data (G_OBJECT (cell), KEYWORDS_KEY), wanted) != NULL;

      gtk_widget_set_visible (GTK_WIDGET (cell), matches);
      if (matches && first == NULL)
        first = gtk_flow_box_child_get_child (cell);
    }
  return first;
}
