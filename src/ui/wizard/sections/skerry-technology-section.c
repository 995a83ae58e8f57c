#include "config.h"

#include "ui/wizard/sections/skerry-technology-section.h"

#include <glib/gi18n.h>

#include "environment/skerry-catalog.h"
#include "ui/wizard/skerry-tiles.h"

#define N_KINDS (SKERRY_TECHNOLOGY_SERVICE + 1)

typedef struct
{
  const SkerryTechnology *technology;
  GtkCheckButton *check;
  gboolean preselected; /* Ticked because of the project folder, so choosing another folder unticks it. */
} Tile;

struct _SkerryTechnologySection
{
  SkerrySection parent_instance;

  GtkEditable *search_entry;
  GtkLabel *found_label;
  GtkWidget *nothing_label;
  GtkFlowBox *runtimes;
  GtkFlowBox *tools;
  GtkFlowBox *services;
  GtkEditable *packages_row;
  AdwComboRow *agent_row;
  GtkEditable *image_row;

  GArray *tiles;
};

G_DEFINE_FINAL_TYPE (SkerryTechnologySection, skerry_technology_section, SKERRY_TYPE_SECTION)

static GtkFlowBox *
get_box (SkerryTechnologySection *self, SkerryTechnologyKind kind)
{
  GtkFlowBox *const boxes[N_KINDS] = { self->runtimes, self->tools, self->services };

  return boxes[kind];
}

static GtkWidget *
search (SkerryTechnologySection *self)
{
  GtkWidget *first = NULL;

  for (SkerryTechnologyKind kind = 0; kind < N_KINDS; kind++)
    {
      GtkFlowBox *box = get_box (self, kind);
      GtkWidget *match = skerry_tiles_search (box, gtk_editable_get_text (self->search_entry));

      gtk_widget_set_visible (gtk_widget_get_ancestor (GTK_WIDGET (box), ADW_TYPE_PREFERENCES_GROUP), match != NULL);
      first = first != NULL ? first : match;
    }
  gtk_widget_set_visible (self->nothing_label, first == NULL);
  return first;
}

static void
search_changed_cb (SkerryTechnologySection *self)
{
  search (self);
}

static void
search_activated_cb (SkerryTechnologySection *self)
{
  GtkWidget *first = search (self);

  if (*gtk_editable_get_text (self->search_entry) == '\0')
    gtk_widget_activate_default (GTK_WIDGET (self));
  else
    gtk_widget_grab_focus (first != NULL ? first : GTK_WIDGET (self->packages_row));
}

static void
add_tile (SkerryTechnologySection *self, const SkerryTechnology *technology)
{
  const char *description = technology->always ? _ ("Always included") : _ (technology->description);
  g_autofree char *keywords = g_strjoin (" ", technology->id, technology->title, _ (technology->description), NULL);
  GtkWidget *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *subtitle = g_object_new (GTK_TYPE_LABEL, "label", description, "xalign", 0.0, "wrap", TRUE,
                                      "max-width-chars", 20, "hexpand", TRUE, NULL);
  Tile tile = { technology,
                g_object_new (GTK_TYPE_CHECK_BUTTON, "child", box, "sensitive", !technology->always, NULL) };

  gtk_widget_add_css_class (subtitle, "caption");
  gtk_widget_add_css_class (subtitle, "dim-label");
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", technology->title, "xalign", 0.0, NULL));
  gtk_box_append (GTK_BOX (box), subtitle);
  gtk_accessible_update_property (GTK_ACCESSIBLE (tile.check), GTK_ACCESSIBLE_PROPERTY_LABEL, technology->title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  skerry_tiles_add (get_box (self, technology->kind), GTK_WIDGET (tile.check), keywords);
  g_array_append_val (self->tiles, tile);
}

static void
skerry_technology_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);

  for (guint i = 0; i < self->tiles->len; i++)
    {
      Tile *tile = &g_array_index (self->tiles, Tile, i);

      tile->preselected = FALSE;
      gtk_check_button_set_active (tile->check,
                                   tile->technology->always ||
                                       skerry_environment_has_technology (spec->environment, tile->technology->id));
    }
  skerry_field_write_list (self->packages_row, " ", spec->environment->packages);
  adw_combo_row_set_selected (self->agent_row, spec->agent - skerry_agent_kind_list (NULL));
  gtk_editable_set_text (self->image_row, spec->environment->base_image);
}

static void
skerry_technology_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);
  g_autoptr (GString) found = g_string_new (NULL);
  g_autofree char *text = NULL;

  if (!moved)
    return;

  for (guint i = 0; i < self->tiles->len; i++)
    {
      Tile *tile = &g_array_index (self->tiles, Tile, i);
      gboolean chosen = gtk_check_button_get_active (tile->check) && !tile->preselected;

      tile->preselected = !chosen && !tile->technology->always &&
                          skerry_environment_has_technology (scan->environment, tile->technology->id);
      gtk_check_button_set_active (tile->check, chosen || tile->preselected);
      if (tile->preselected)
        g_string_append_printf (found, "%s%s", found->len > 0 ? ", " : "", tile->technology->title);
    }
  text = g_strdup_printf (_ ("Selected from what the project holds: %s"), found->str);
  gtk_label_set_text (self->found_label, text);
  gtk_widget_set_visible (GTK_WIDGET (self->found_label), found->len > 0);
}

static gboolean
skerry_technology_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);

  for (guint i = 0; i < self->tiles->len; i++)
    {
      Tile *tile = &g_array_index (self->tiles, Tile, i);

      skerry_environment_set_technology (spec->environment, tile->technology->id,
                                         gtk_check_button_get_active (tile->check));
    }
  skerry_field_read_list (self->packages_row, " ,\t\n", &spec->environment->packages);
  spec->agent = skerry_agent_kind_list (NULL) + adw_combo_row_get_selected (self->agent_row);
  skerry_field_read (self->image_row, &spec->environment->base_image);
  return TRUE;
}

static void
skerry_technology_section_finalize (GObject *object)
{
  g_array_unref (SKERRY_TECHNOLOGY_SECTION (object)->tiles);

  G_OBJECT_CLASS (skerry_technology_section_parent_class)->finalize (object);
}

static void
skerry_technology_section_class_init (SkerryTechnologySectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_technology_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_technology_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_technology_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->save = skerry_technology_section_save;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/skerry/Skerry/ui/skerry-technology-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, search_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, found_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, nothing_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, runtimes);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, tools);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, services);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, packages_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, agent_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, image_row);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_activated_cb);
}

static void
skerry_technology_section_init (SkerryTechnologySection *self)
{
  g_autoptr (GtkStringList) agent_titles = gtk_string_list_new (NULL);
  gsize n_technologies, n_agents;
  const SkerryTechnology *technologies = skerry_catalog_list (&n_technologies);
  const SkerryAgentKind *agents = skerry_agent_kind_list (&n_agents);

  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_PACKAGES, self->packages_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_BASE_IMAGE, self->image_row);

  self->tiles = g_array_new (FALSE, FALSE, sizeof (Tile));
  for (gsize i = 0; i < n_technologies; i++)
    add_tile (self, &technologies[i]);
  for (gsize i = 0; i < n_agents; i++)
    gtk_string_list_append (agent_titles, agents[i].title);
  adw_combo_row_set_model (self->agent_row, G_LIST_MODEL (agent_titles));
}
