#include "ui/wizard/sections/skerry-profile-section.h"

#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

struct _SkerryProfileSection
{
  SkerrySection parent_instance;
  AdwComboRow *profile_row;
  GtkStringList *names;
  SkerryToggleRow *setup_row;

  GPtrArray *ids; /* Of the choices; the first is "". NULL while they are being listed. */
  SkerrySandbox *edited;
};

G_DEFINE_FINAL_TYPE (SkerryProfileSection, skerry_profile_section, SKERRY_TYPE_SECTION)

static const char *
get_id (SkerryProfileSection *self)
{
  return self->ids->pdata[adw_combo_row_get_selected (self->profile_row)];
}

static SkerryProfileSnapshot *
get_profile (SkerryProfileSection *self)
{
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), get_id (self));

  return profile != NULL ? skerry_profile_get_snapshot (profile) : NULL;
}

static void
describe (SkerryProfileSection *self)
{
  SkerryProfileSnapshot *profile = get_profile (self);
  g_autoptr (GString) text =
      g_string_new (_ ("The sandbox inherits its limits, instruction, variables, files and persistent folder."));

  if (profile != NULL && profile->remote)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("It runs on %s."), profile->server_name);
  skerry_combo_row_explain (self->profile_row, text->str);
}

static void
selected_cb (SkerryProfileSection *self)
{
  if (self->ids == NULL)
    return;
  describe (self);
  skerry_field_set_error (GTK_WIDGET (self->profile_row), NULL);
  g_signal_emit_by_name (self, "chosen", get_profile (self));
}

/* An agent needs a container, and a sandbox cannot move to another server. */
static gboolean
suits (SkerryProfileSection *self, const SkerryProfileSnapshot *profile)
{
  return profile->enabled && profile->host_folder == NULL &&
         (self->edited == NULL ||
          g_strcmp0 (profile->remote ? profile->server : NULL, skerry_sandbox_get_server (self->edited)) == 0);
}

static void
list_choices (SkerryProfileSection *self, const char *wanted)
{
  GListModel *profiles = G_LIST_MODEL (skerry_get_profiles ());
  g_autoptr (GPtrArray) previous = g_steal_pointer (&self->ids);
  GPtrArray *ids = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (ids, g_strdup (""));
  gtk_string_list_splice (self->names, 0, g_list_model_get_n_items (G_LIST_MODEL (self->names)),
                          (const char *[]){ C_ ("profile", "None"), NULL });
  for (guint i = 0; i < g_list_model_get_n_items (profiles); i++)
    {
      g_autoptr (SkerryProfile) item = g_list_model_get_item (profiles, i);
      SkerryProfileSnapshot *profile = skerry_profile_get_snapshot (item);

      if (!suits (self, profile) && !g_str_equal (profile->id, wanted))
        continue;
      gtk_string_list_append (self->names, profile->name);
      if (g_str_equal (profile->id, wanted))
        adw_combo_row_set_selected (self->profile_row, ids->len);
      g_ptr_array_add (ids, g_strdup (profile->id));
    }
  self->ids = ids;
  describe (self);
}

static void
profiles_changed_cb (SkerryProfileSection *self)
{
  g_autofree char *before = g_strdup (get_id (self));

  list_choices (self, before);
  if (!g_str_equal (before, get_id (self)))
    selected_cb (self);
}

static void
skerry_profile_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryProfileSection *self = SKERRY_PROFILE_SECTION (section);

  g_set_object (&self->edited, edited);
  list_choices (self, spec->profile);
  skerry_toggle_row_set_active (self->setup_row, spec->bring_own_setup);
}

static gboolean
skerry_profile_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryProfileSection *self = SKERRY_PROFILE_SECTION (section);

  g_free (spec->profile);
  spec->profile = g_strdup (get_id (self));
  spec->bring_own_setup = skerry_toggle_row_get_active (self->setup_row);
  return TRUE;
}

static void
skerry_profile_section_dispose (GObject *object)
{
  g_clear_object (&SKERRY_PROFILE_SECTION (object)->edited);
  g_clear_pointer (&SKERRY_PROFILE_SECTION (object)->ids, g_ptr_array_unref);
  G_OBJECT_CLASS (skerry_profile_section_parent_class)->dispose (object);
}

static void
skerry_profile_section_class_init (SkerryProfileSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_profile_section_dispose;
  SKERRY_SECTION_CLASS (klass)->load = skerry_profile_section_load;
  SKERRY_SECTION_CLASS (klass)->save = skerry_profile_section_save;
  g_signal_new ("chosen", SKERRY_TYPE_PROFILE_SECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);

  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-profile-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileSection, profile_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileSection, names);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileSection, setup_row);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
}

static void
skerry_profile_section_init (SkerryProfileSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_PROFILE, self->profile_row);
  list_choices (self, "");
  g_signal_connect_object (skerry_get_profiles (), "changed", G_CALLBACK (profiles_changed_cb), self,
                           G_CONNECT_SWAPPED);
}
