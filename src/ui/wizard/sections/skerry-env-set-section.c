#include "ui/wizard/sections/skerry-env-set-section.h"

#include "ui/common/skerry-core.h"
#include "ui/profiles/env/skerry-env-set-editor.h"

struct _SkerryEnvSetSection
{
  SkerrySection parent_instance;
  SkerryEnvSetEditor *editor;
};

G_DEFINE_FINAL_TYPE (SkerryEnvSetSection, skerry_env_set_section, SKERRY_TYPE_SECTION)

static void
skerry_env_set_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  skerry_env_set_editor_set_persistent_path (SKERRY_ENV_SET_SECTION (section)->editor,
                                             profile != NULL ? profile->persistent_path : NULL);
}

static void
skerry_env_set_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), spec->profile);
  g_autoptr (SkerryEnvSet) env_set =
      edited != NULL ? skerry_profiles_load_env_set (skerry_get_profiles (), skerry_sandbox_get_id (edited))
                     : skerry_env_set_new ();

  skerry_env_set_editor_set_env_set (SKERRY_ENV_SET_SECTION (section)->editor, env_set, TRUE);
  skerry_env_set_section_inherit (section, profile != NULL ? skerry_profile_get_snapshot (profile) : NULL);
}

static gboolean
skerry_env_set_section_save (SkerrySection *section, SkerrySpec *spec)
{
  g_set_object (&spec->env_set, skerry_env_set_editor_get_env_set (SKERRY_ENV_SET_SECTION (section)->editor));
  return TRUE;
}

static void
skerry_env_set_section_class_init (SkerryEnvSetSectionClass *klass)
{
  SKERRY_SECTION_CLASS (klass)->load = skerry_env_set_section_load;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_env_set_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_env_set_section_save;
}

static void
skerry_env_set_section_init (SkerryEnvSetSection *self)
{
  self->editor = g_object_new (SKERRY_TYPE_ENV_SET_EDITOR, NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->editor));
}
