#include "config.h"

#include "ui/wizard/sections/skerry-technology-section.h"

#include <glib/gi18n.h>

#include "sandboxes/spec/skerry-environment-draft.h"
#include "sandboxes/spec/skerry-port-list.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/wizard/environment/skerry-rows.h"
#include "ui/wizard/environment/skerry-runtimes-group.h"
#include "ui/wizard/environment/skerry-services-group.h"

struct _SkerryTechnologySection
{
  SkerrySection parent_instance;

  GtkWidget *problems_group;
  GtkListBox *problems_list;
  GtkWidget *devcontainer_group;
  SkerryToggleRow *devcontainer_row;
  SkerryRuntimesGroup *runtimes_group;
  GtkEditable *setup_row;
  GtkEditable *check_row;
  GtkEditable *forwards_row;
  SkerryServicesGroup *services_group;
  AdwExpanderRow *more_row;
  GtkEditable *packages_row;
  GtkEditable *start_row;
  AdwComboRow *agent_row;
  GtkEditable *image_row;

  SkerryEnvironmentDraft *draft; /* The two groups edit its environment. The entries are read into it when needed. */
  GHashTable *version_sources;
  gboolean is_editing;
  gboolean is_scanned;
};

G_DEFINE_FINAL_TYPE (SkerryTechnologySection, skerry_technology_section, SKERRY_TYPE_SECTION)

/* Ports that cannot be read leave the draft's as they were. */
static gboolean
read_entries (SkerryTechnologySection *self, GError **error)
{
  SkerryEnvironment *environment = self->draft->environment;
  g_autoptr (GArray) forwards = skerry_port_list_new ();

  skerry_field_read (self->setup_row, &environment->setup);
  skerry_field_read (self->start_row, &environment->start);
  skerry_field_read (self->check_row, &environment->check);
  skerry_field_read_list (self->packages_row, " ,\t\n", &environment->packages);
  skerry_field_read (self->image_row, &environment->base_image);
  if (!skerry_port_list_parse (forwards, gtk_editable_get_text (self->forwards_row), error))
    return FALSE;
  g_array_unref (self->draft->forwards);
  self->draft->forwards = g_steal_pointer (&forwards);
  return TRUE;
}

static void
show_devcontainer (SkerryTechnologySection *self)
{
  const SkerryDevcontainer *offered = self->draft->contained != NULL ? self->draft->contained->devcontainer : NULL;
  gboolean is_used = self->draft->environment->devcontainer != NULL;
  gboolean brings_image = is_used && self->draft->environment->devcontainer->has_image;
  g_autoptr (GString) subtitle = g_string_new (offered != NULL ? offered->path : "");

  if (offered != NULL && offered->ignored->len > 0)
    {
      g_string_append (subtitle, " · ");
      g_string_append_printf (subtitle,
                              ngettext ("%u setting is ignored; Review says why",
                                        "%u settings are ignored; Review says why", offered->ignored->len),
                              offered->ignored->len);
    }
  gtk_widget_set_visible (self->devcontainer_group, offered != NULL);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->devcontainer_row), subtitle->str);
  skerry_toggle_row_set_active (self->devcontainer_row, is_used);
  gtk_widget_set_sensitive (GTK_WIDGET (self->image_row), !brings_image);
  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self->runtimes_group),
                                         brings_image ? _ ("These are added to what the dev container’s image has.")
                                                      : NULL);
}

static void
show_draft (SkerryTechnologySection *self)
{
  SkerryEnvironment *environment = self->draft->environment;
  g_autofree char *forwards = skerry_port_list_format (self->draft->forwards);

  show_devcontainer (self);
  skerry_runtimes_group_show (self->runtimes_group, environment, self->draft->plain->versions, self->version_sources);
  skerry_services_group_show (self->services_group, environment);
  gtk_editable_set_text (self->setup_row, environment->setup);
  gtk_editable_set_text (self->start_row, environment->start);
  gtk_editable_set_text (self->check_row, environment->check);
  gtk_editable_set_text (self->forwards_row, forwards);
  skerry_field_write_list (self->packages_row, " ", environment->packages);
  gtk_editable_set_text (self->image_row, environment->base_image);
  if (*environment->start != '\0' || *environment->packages != NULL)
    adw_expander_row_set_expanded (self->more_row, TRUE);
}

static void
show_problems (SkerryTechnologySection *self, GStrv problems)
{
  GtkWidget *row;

  while ((row = gtk_widget_get_first_child (GTK_WIDGET (self->problems_list))) != NULL)
    gtk_list_box_remove (self->problems_list, row);
  for (char **problem = problems; problem != NULL && *problem != NULL; problem++)
    {
      GtkWidget *icon = gtk_image_new_from_icon_name ("dialog-warning-symbolic");

      row = skerry_note_row_new (*problem, NULL);
      gtk_widget_add_css_class (icon, "warning");
      adw_action_row_add_prefix (ADW_ACTION_ROW (row), icon);
      gtk_list_box_append (self->problems_list, row);
    }
  gtk_widget_set_visible (self->problems_group, problems != NULL && *problems != NULL);
}

static void
devcontainer_switched_cb (SkerryTechnologySection *self)
{
  gboolean is_used = skerry_toggle_row_get_active (self->devcontainer_row);

  if (is_used == (self->draft->environment->devcontainer != NULL))
    return;
  skerry_field_set_error (GTK_WIDGET (self->devcontainer_row), NULL);
  read_entries (self, NULL);
  skerry_environment_draft_use_devcontainer (self->draft, is_used);
  show_draft (self);
}

static void
skerry_technology_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);
  /* The groups point into it until they are shown the new one. */
  g_autoptr (SkerryEnvironmentDraft) old = self->draft;
  const char *server = edited != NULL ? skerry_sandbox_get_server (edited) : NULL;

  self->draft = skerry_environment_draft_new (spec);
  self->is_editing = edited != NULL;
  self->is_scanned = FALSE;
  g_clear_pointer (&self->version_sources, g_hash_table_unref);
  skerry_services_group_set_offer (self->services_group, NULL);
  adw_combo_row_set_selected (self->agent_row, spec->agent - skerry_agent_kind_list (NULL));
  show_problems (self, NULL);
  show_draft (self);
  skerry_runtimes_group_set_server (self->runtimes_group, server != NULL ? server : SKERRY_SERVER_LOCAL_ID);
}

static void
skerry_technology_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);

  if (!self->is_editing)
    skerry_runtimes_group_set_server (self->runtimes_group, profile != NULL ? profile->server : SKERRY_SERVER_LOCAL_ID);
}

/* Opening a step scans again. While that finds the same, the form is left as it was typed. */
static void
skerry_technology_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);

  show_problems (self, scan->problems);
  read_entries (self, NULL);
  if (!skerry_environment_draft_take_scan (self->draft, scan, moved) && self->is_scanned)
    return;

  self->is_scanned = TRUE;
  g_clear_pointer (&self->version_sources, g_hash_table_unref);
  self->version_sources = g_hash_table_ref (scan->version_sources);
  skerry_services_group_set_offer (self->services_group, scan->compose);
  show_draft (self);
}

static gboolean
skerry_technology_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (section);
  g_autoptr (GError) error = NULL;
  gboolean has_versions = skerry_runtimes_group_check (self->runtimes_group);
  gboolean valid;

  has_versions &= skerry_services_group_check (self->services_group);
  read_entries (self, &error);
  valid = skerry_field_report (GTK_WIDGET (self->forwards_row), error);
  skerry_environment_draft_save (self->draft, spec);
  spec->agent = skerry_agent_kind_list (NULL) + adw_combo_row_get_selected (self->agent_row);
  /* The error is at its own row already, and the check of the spec would show it again. */
  if (!has_versions)
    g_hash_table_remove_all (spec->environment->versions);
  return valid && has_versions;
}

static void
skerry_technology_section_finalize (GObject *object)
{
  SkerryTechnologySection *self = SKERRY_TECHNOLOGY_SECTION (object);

  g_clear_pointer (&self->draft, skerry_environment_draft_free);
  g_clear_pointer (&self->version_sources, g_hash_table_unref);

  G_OBJECT_CLASS (skerry_technology_section_parent_class)->finalize (object);
}

static void
skerry_technology_section_class_init (SkerryTechnologySectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_technology_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_technology_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_technology_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_technology_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_technology_section_save;

  g_type_ensure (SKERRY_TYPE_RUNTIMES_GROUP);
  g_type_ensure (SKERRY_TYPE_SERVICES_GROUP);
  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/skerry/Skerry/ui/skerry-technology-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, problems_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, problems_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, devcontainer_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, devcontainer_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, runtimes_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, setup_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, check_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, forwards_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, services_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, more_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, packages_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, start_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, agent_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTechnologySection, image_row);
  gtk_widget_class_bind_template_callback (widget_class, devcontainer_switched_cb);
}

static void
skerry_technology_section_init (SkerryTechnologySection *self)
{
  SkerrySection *section = SKERRY_SECTION (self);
  g_autoptr (GtkStringList) agent_titles = gtk_string_list_new (NULL);
  gsize n_agents;
  const SkerryAgentKind *agents = skerry_agent_kind_list (&n_agents);

  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (section, SKERRY_SPEC_DEVCONTAINER, self->devcontainer_row);
  skerry_section_own_field (section, SKERRY_SPEC_VERSIONS, skerry_runtimes_group_get_last_row (self->runtimes_group));
  skerry_section_own_field (section, SKERRY_SPEC_SETUP, self->setup_row);
  skerry_section_own_field (section, SKERRY_SPEC_CHECK, self->check_row);
  skerry_section_own_field (section, SKERRY_SPEC_FORWARDS, self->forwards_row);
  skerry_section_own_field (section, SKERRY_SPEC_TECHNOLOGIES,
                            skerry_services_group_get_last_row (self->services_group));
  skerry_section_own_field (section, SKERRY_SPEC_PACKAGES, self->packages_row);
  skerry_section_own_field (section, SKERRY_SPEC_START, self->start_row);
  skerry_section_own_field (section, SKERRY_SPEC_BASE_IMAGE, self->image_row);

  for (gsize i = 0; i < n_agents; i++)
    gtk_string_list_append (agent_titles, agents[i].title);
  adw_combo_row_set_model (self->agent_row, G_LIST_MODEL (agent_titles));
}

gboolean
skerry_technology_section_focus_entry (SkerryTechnologySection *self)
{
  return gtk_widget_child_focus (GTK_WIDGET (self->runtimes_group), GTK_DIR_TAB_FORWARD);
}
