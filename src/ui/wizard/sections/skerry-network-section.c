#include "config.h"

#include "ui/wizard/sections/skerry-network-section.h"

#include <glib/gi18n.h>

#include "gateway/guard/skerry-host-sets.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/skerry-widgets.h"
#include "ui/network/skerry-network-mode.h"

struct _SkerryNetworkSection
{
  SkerrySection parent_instance;

  GtkListBox *list;
  AdwComboRow *mode_row;
  GtkWidget *hosts_row;

  GPtrArray *set_rows;    /* A SkerryToggleRow for each set of hosts. */
  SkerryHostRules *rules; /* Those of the sandbox that is edited. */
  GStrv loaded_hosts;
};

G_DEFINE_FINAL_TYPE (SkerryNetworkSection, skerry_network_section, SKERRY_TYPE_SECTION)

static void
mode_changed_cb (SkerryNetworkSection *self)
{
  SkerryNetworkMode mode = adw_combo_row_get_selected (self->mode_row);

  skerry_combo_row_explain (self->mode_row, skerry_network_mode_get_description (mode));
  skerry_field_set_error (self->hosts_row, NULL);
  gtk_widget_set_visible (self->hosts_row, mode == SKERRY_NETWORK_GUARDED);
}

static gboolean
contains_all (GStrv hosts, const char *const *patterns)
{
  while (*patterns != NULL && g_strv_contains ((const char *const *) hosts, *patterns))
    patterns++;
  return *patterns == NULL;
}

static gboolean
is_in_ticked_set (SkerryNetworkSection *self, const char *host)
{
  gsize count;
  const SkerryHostSet *sets = skerry_host_set_list (&count);

  for (gsize i = 0; i < count; i++)
    if (skerry_toggle_row_get_active (self->set_rows->pdata[i]) && g_strv_contains (sets[i].patterns, host))
      return TRUE;
  return FALSE;
}

static void
skerry_network_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryNetworkSection *self = SKERRY_NETWORK_SECTION (section);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) others = NULL;
  SkerryHostRules *rules = edited != NULL ? skerry_guard_get_own_rules (skerry_sandbox_get_guard (edited)) : NULL;
  gsize count;
  const SkerryHostSet *sets = skerry_host_set_list (&count);

  g_set_object (&self->rules, rules);
  g_strfreev (self->loaded_hosts);
  self->loaded_hosts = g_strdupv (spec->allowed_hosts);
  adw_combo_row_set_selected (self->mode_row, spec->network);
  for (gsize i = 0; i < count; i++)
    skerry_toggle_row_set_active (self->set_rows->pdata[i], contains_all (spec->allowed_hosts, sets[i].patterns));

  /* A host that one project needed is not passed on to the next. */
  for (char **host = spec->allowed_hosts; edited != NULL && *host != NULL; host++)
    if (!is_in_ticked_set (self, *host))
      g_strv_builder_add (builder, *host);
  others = g_strv_builder_end (builder);
  skerry_field_write_list (self->hosts_row, " ", others);
}

static gboolean
has_host (GStrv hosts, const char *host)
{
  return g_strv_contains ((const char *const *) hosts, host);
}

/* The sandbox runs on while its form is open, and rules that the user made or removed meanwhile must stay so. */
static void
follow_rules (SkerryNetworkSection *self, GStrv *hosts)
{
  g_autoptr (GStrvBuilder) merged = g_strv_builder_new ();
  g_auto (GStrv) now = skerry_host_rules_dup_allowed (self->rules);

  for (char **host = *hosts; *host != NULL; host++)
    if (has_host (now, *host) || !has_host (self->loaded_hosts, *host))
      g_strv_builder_add (merged, *host);
  for (char **host = now; *host != NULL; host++)
    if (!has_host (self->loaded_hosts, *host))
      g_strv_builder_add (merged, *host);
  g_strfreev (*hosts);
  *hosts = g_strv_builder_end (merged);
}

static gboolean
skerry_network_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryNetworkSection *self = SKERRY_NETWORK_SECTION (section);
  g_autoptr (GStrvBuilder) hosts = g_strv_builder_new ();
  gsize count;
  const SkerryHostSet *sets = skerry_host_set_list (&count);

  spec->network = adw_combo_row_get_selected (self->mode_row);
  skerry_field_read_list (self->hosts_row, " ,\t\n", &spec->allowed_hosts);
  g_strv_builder_addv (hosts, (const char **) spec->allowed_hosts);
  for (gsize i = 0; i < count; i++)
    if (skerry_toggle_row_get_active (self->set_rows->pdata[i]))
      g_strv_builder_addv (hosts, (const char **) sets[i].patterns);
  g_strfreev (spec->allowed_hosts);
  spec->allowed_hosts = g_strv_builder_end (hosts);
  if (self->rules != NULL)
    follow_rules (self, &spec->allowed_hosts);

  /* The hosts are kept in every mode, so a bad one must be within reach in every mode. */
  if (!skerry_spec_check_field (spec, SKERRY_SPEC_ALLOWED_HOSTS, NULL))
    gtk_widget_set_visible (self->hosts_row, TRUE);
  return TRUE;
}

static void
skerry_network_section_finalize (GObject *object)
{
  SkerryNetworkSection *self = SKERRY_NETWORK_SECTION (object);

  g_ptr_array_unref (self->set_rows);
  g_clear_object (&self->rules);
  g_strfreev (self->loaded_hosts);

  G_OBJECT_CLASS (skerry_network_section_parent_class)->finalize (object);
}

static void
skerry_network_section_class_init (SkerryNetworkSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_network_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_network_section_load;
  SKERRY_SECTION_CLASS (klass)->save = skerry_network_section_save;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-network-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkSection, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkSection, mode_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkSection, hosts_row);
  gtk_widget_class_bind_template_callback (widget_class, mode_changed_cb);
}

static void
skerry_network_section_init (SkerryNetworkSection *self)
{
  g_autoptr (GtkStringList) modes = gtk_string_list_new (NULL);
  gsize count;
  const SkerryHostSet *sets = skerry_host_set_list (&count);

  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_ALLOWED_HOSTS, self->hosts_row);

  self->set_rows = g_ptr_array_new ();
  for (gsize i = 0; i < count; i++)
    {
      SkerryToggleRow *row = skerry_toggle_row_new (_ (sets[i].title), _ (sets[i].description));
      g_autofree char *patterns = g_strjoinv ("\n", (GStrv) sets[i].patterns);

      gtk_widget_set_tooltip_text (GTK_WIDGET (row), patterns);
      g_object_bind_property (self->hosts_row, "visible", row, "visible", G_BINDING_DEFAULT);
      gtk_list_box_insert (self->list, GTK_WIDGET (row), i + 1);
      g_ptr_array_add (self->set_rows, row);
    }

  for (SkerryNetworkMode mode = SKERRY_NETWORK_GUARDED; mode <= SKERRY_NETWORK_OFFLINE; mode++)
    gtk_string_list_append (modes, skerry_network_mode_get_title (mode));
  adw_combo_row_set_model (self->mode_row, G_LIST_MODEL (modes));
}
