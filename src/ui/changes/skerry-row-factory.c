#include "config.h"

#include "ui/changes/skerry-row-factory.h"

typedef struct
{
  SkerryRowBuilder build;
  gpointer user_data;
} Builder;

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item, Builder *builder)
{
  const char *text = gtk_string_object_get_string (gtk_list_item_get_item (item));

  /* Selecting a row also binds it again, during a pointer event whose widget must not be destroyed. */
  if (g_strcmp0 (text, g_object_get_data (G_OBJECT (item), "text")) == 0)
    return;

  GtkWidget *row = builder->build (text, item, builder->user_data);

  g_object_set_data_full (G_OBJECT (item), "text", g_strdup (text), g_free);
  gtk_list_item_set_child (item, row);
  if (gtk_widget_get_parent (row) != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_parent (row)), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                    -1);
}

GtkListItemFactory *
skerry_row_factory_new (SkerryRowBuilder build, gpointer user_data)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  Builder *builder = g_memdup2 (&(Builder){ build, user_data }, sizeof *builder);

  g_object_set_data_full (G_OBJECT (factory), "builder", builder, g_free);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), builder);
  return factory;
}
