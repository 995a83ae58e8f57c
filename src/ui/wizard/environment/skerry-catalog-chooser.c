#include "config.h"

#include "ui/wizard/environment/skerry-catalog-chooser.h"

#include <glib/gi18n.h>

#include "environment/skerry-catalog.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/wizard/skerry-tiles.h"

#define WIDTH 580
#define HEIGHT 620
#define ID_KEY "skerry-technology"

struct _SkerryCatalogChooser
{
  GtkBox parent_instance;

  GtkEditable *search_entry;
  GtkWidget *nothing_label;
  GtkFlowBox *runtimes;
  GtkFlowBox *tools;
};

static guint toggled_signal;

G_DEFINE_FINAL_TYPE (SkerryCatalogChooser, skerry_catalog_chooser, GTK_TYPE_BOX)

static GtkWidget *
search (SkerryCatalogChooser *self)
{
  GtkFlowBox *const boxes[] = { self->runtimes, self->tools };
  GtkWidget *first = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++)
    {
      GtkWidget *match = skerry_tiles_search (boxes[i], gtk_editable_get_text (self->search_entry));

      gtk_widget_set_visible (gtk_widget_get_ancestor (GTK_WIDGET (boxes[i]), ADW_TYPE_PREFERENCES_GROUP),
                              match != NULL);
      first = first != NULL ? first : match;
    }
  gtk_widget_set_visible (self->nothing_label, first == NULL);
  return first;
}

static void
search_changed_cb (SkerryCatalogChooser *self)
{
  search (self);
}

static void
search_activated_cb (SkerryCatalogChooser *self)
{
  GtkWidget *first = search (self);

  if (first != NULL)
    gtk_widget_grab_focus (first);
}

static void
toggled_cb (SkerryCatalogChooser *self, GtkCheckButton *check)
{
  g_signal_emit (self, toggled_signal, 0, g_object_get_data (G_OBJECT (check), ID_KEY),
                 gtk_check_button_get_active (check));
}

static void
add_tile (SkerryCatalogChooser *self, const SkerryTechnology *technology, gboolean ticked)
{
  const char *description = technology->always ? _ ("Always included") : _ (technology->description);
  g_autofree char *keywords = g_strjoin (" ", technology->id, technology->title, _ (technology->description), NULL);
  GtkWidget *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *subtitle = g_object_new (GTK_TYPE_LABEL, "label", description, "xalign", 0.0, "wrap", TRUE,
                                      "max-width-chars", 20, "hexpand", TRUE, NULL);
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "child", box, "sensitive", !technology->always, "active", ticked, NULL);

  gtk_widget_add_css_class (subtitle, "caption");
  gtk_widget_add_css_class (subtitle, "dim-label");
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", technology->title, "xalign", 0.0, NULL));
  gtk_box_append (GTK_BOX (box), subtitle);
  gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_LABEL, technology->title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  g_object_set_data (G_OBJECT (check), ID_KEY, (char *) technology->id);
  g_signal_connect_swapped (check, "toggled", G_CALLBACK (toggled_cb), self);
  skerry_tiles_add (technology->kind == SKERRY_TECHNOLOGY_RUNTIME ? self->runtimes : self->tools, check, keywords);
}

static void
skerry_catalog_chooser_class_init (SkerryCatalogChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  toggled_signal = g_signal_new ("toggled", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-catalog-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryCatalogChooser, search_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryCatalogChooser, nothing_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryCatalogChooser, runtimes);
  gtk_widget_class_bind_template_child (widget_class, SkerryCatalogChooser, tools);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, skerry_dialog_close);
}

static void
skerry_catalog_chooser_init (SkerryCatalogChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

SkerryCatalogChooser *
skerry_catalog_chooser_present (GtkWidget *parent, const SkerryEnvironment *environment)
{
  SkerryCatalogChooser *self = g_object_new (SKERRY_TYPE_CATALOG_CHOOSER, NULL);
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  for (gsize i = 0; i < count; i++)
    if (catalog[i].kind != SKERRY_TECHNOLOGY_SERVICE)
      add_tile (self, &catalog[i], skerry_environment_has_technology (environment, catalog[i].id));
  skerry_dialog_present (parent, _ ("Runtimes and Tools"), GTK_WIDGET (self), WIDTH, HEIGHT);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
  return self;
}
