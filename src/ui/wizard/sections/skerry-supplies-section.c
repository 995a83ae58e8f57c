#include "ui/wizard/sections/skerry-supplies-section.h"

#include "ui/common/skerry-core.h"
#include "ui/profiles/supplies/skerry-supplies-editor.h"

struct _SkerrySuppliesSection
{
  SkerrySection parent_instance;
  SkerrySuppliesEditor *editor;
};

G_DEFINE_FINAL_TYPE (SkerrySuppliesSection, skerry_supplies_section, SKERRY_TYPE_SECTION)

static void
skerry_supplies_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  skerry_supplies_editor_set_persistent_path (SKERRY_SUPPLIES_SECTION (section)->editor,
                                              profile != NULL ? profile->persistent_path : NULL);
}

static void
skerry_supplies_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), spec->profile);
  g_autoptr (SkerrySupplies) supplies =
      edited != NULL ? skerry_profiles_load_supplies (skerry_get_profiles (), skerry_sandbox_get_id (edited))
                     : skerry_supplies_new ();

  skerry_supplies_editor_set_supplies (SKERRY_SUPPLIES_SECTION (section)->editor, supplies, TRUE);
  skerry_supplies_section_inherit (section, profile != NULL ? skerry_profile_get_snapshot (profile) : NULL);
}

static gboolean
skerry_supplies_section_save (SkerrySection *section, SkerrySpec *spec)
{
  g_set_object (&spec->supplies, skerry_supplies_editor_get_supplies (SKERRY_SUPPLIES_SECTION (section)->editor));
  return TRUE;
}

static void
skerry_supplies_section_class_init (SkerrySuppliesSectionClass *klass)
{
  SKERRY_SECTION_CLASS (klass)->load = skerry_supplies_section_load;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_supplies_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_supplies_section_save;
}

static void
skerry_supplies_section_init (SkerrySuppliesSection *self)
{
  self->editor = g_object_new (SKERRY_TYPE_SUPPLIES_EDITOR, NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->editor));
}
