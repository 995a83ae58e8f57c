#include "config.h"

#include "ui/wizard/sections/skerry-permissions-section.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/wizard/skerry-wording.h"

/* In the order of the template's list. */
static const char *const values[] = { "allow", "ask", "deny" };

struct _SkerryPermissionsSection
{
  SkerrySection parent_instance;

  AdwExpanderRow *tools_row;
  SkerryToggleRow *trust_row;
  GListModel *choices;

  GPtrArray *rows; /* An AdwComboRow for each permission. */
};

G_DEFINE_FINAL_TYPE (SkerryPermissionsSection, skerry_permissions_section, SKERRY_TYPE_SECTION)

static void
read_rows (SkerryPermissionsSection *self, GHashTable *table)
{
  gsize count;
  const SkerryAgentPermission *permissions = skerry_agent_permission_list (&count);

  for (gsize i = 0; i < count; i++)
    g_hash_table_replace (table, g_strdup (permissions[i].id),
                          g_strdup (values[adw_combo_row_get_selected (self->rows->pdata[i])]));
}

static void
update_summary (SkerryPermissionsSection *self)
{
  g_autoptr (GHashTable) table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *summary = NULL;

  read_rows (self, table);
  summary = skerry_word_permissions (table);
  adw_expander_row_set_subtitle (self->tools_row, summary);
}

static void
skerry_permissions_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryPermissionsSection *self = SKERRY_PERMISSIONS_SECTION (section);
  gsize count;
  const SkerryAgentPermission *permissions = skerry_agent_permission_list (&count);

  for (gsize i = 0; i < count; i++)
    {
      const char *value = g_hash_table_lookup (spec->permissions, permissions[i].id);

      for (guint choice = 0; choice < G_N_ELEMENTS (values); choice++)
        if (g_str_equal (values[choice], value != NULL ? value : permissions[i].default_value))
          adw_combo_row_set_selected (self->rows->pdata[i], choice);
    }
  skerry_toggle_row_set_active (self->trust_row, spec->trust_project);
  update_summary (self);
}

static void
skerry_permissions_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryPermissionsSection *self = SKERRY_PERMISSIONS_SECTION (section);
  g_autofree char *files = g_strjoinv (", ", scan->agent_files);
  g_autofree char *subtitle = g_strdup_printf (
      _ ("If trusted, it can loosen these permissions and start programs in the sandbox. AGENTS.md and CLAUDE.md "
         "are read either way. Found: %s"),
      *files != '\0' ? files : _ ("nothing yet"));

  if (moved)
    skerry_toggle_row_set_active (self->trust_row, FALSE);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->trust_row), subtitle);
  gtk_widget_set_visible (GTK_WIDGET (self->trust_row),
                          *files != '\0' || skerry_toggle_row_get_active (self->trust_row));
}

static gboolean
skerry_permissions_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryPermissionsSection *self = SKERRY_PERMISSIONS_SECTION (section);

  read_rows (self, spec->permissions);
  spec->trust_project = skerry_toggle_row_get_active (self->trust_row);
  return TRUE;
}

static void
skerry_permissions_section_finalize (GObject *object)
{
  g_ptr_array_unref (SKERRY_PERMISSIONS_SECTION (object)->rows);

  G_OBJECT_CLASS (skerry_permissions_section_parent_class)->finalize (object);
}

static void
skerry_permissions_section_class_init (SkerryPermissionsSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_permissions_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_permissions_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_permissions_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->save = skerry_permissions_section_save;

  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/skerry/Skerry/ui/skerry-permissions-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryPermissionsSection, tools_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPermissionsSection, trust_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPermissionsSection, choices);
}

static void
skerry_permissions_section_init (SkerryPermissionsSection *self)
{
  gsize count;
  const SkerryAgentPermission *permissions = skerry_agent_permission_list (&count);

  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = g_ptr_array_new ();
  for (gsize i = 0; i < count; i++)
    {
      GtkWidget *row = g_object_new (ADW_TYPE_COMBO_ROW, "use-markup", FALSE, "title", _ (permissions[i].title),
                                     "subtitle", _ (permissions[i].description), "tooltip-text", permissions[i].id,
                                     "model", self->choices, NULL);

      g_signal_connect_swapped (row, "notify::selected", G_CALLBACK (update_summary), self);
      adw_expander_row_add_row (self->tools_row, row);
      g_ptr_array_add (self->rows, row);
    }
}
