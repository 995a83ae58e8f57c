#include "ui/wizard/skerry-section.h"

typedef struct
{
  GtkWidget *rows[SKERRY_SPEC_N_FIELDS];
} SkerrySectionPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerrySection, skerry_section, GTK_TYPE_BOX)

static void
skerry_section_class_init (SkerrySectionClass *klass)
{
}

static void
skerry_section_init (SkerrySection *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 24, NULL);
}

void
skerry_section_own_field (SkerrySection *self, SkerrySpecField field, gpointer row)
{
  SkerrySectionPrivate *priv = skerry_section_get_instance_private (self);

  priv->rows[field] = row;
}

void
skerry_section_load (SkerrySection *self, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SKERRY_SECTION_GET_CLASS (self)->load (self, spec, edited);
}

void
skerry_section_apply_scan (SkerrySection *self, const SkerryProjectScan *scan, gboolean moved)
{
  if (SKERRY_SECTION_GET_CLASS (self)->scan != NULL)
    SKERRY_SECTION_GET_CLASS (self)->scan (self, scan, moved);
}

void
skerry_section_inherit (SkerrySection *self, const SkerryProfileSnapshot *profile)
{
  if (SKERRY_SECTION_GET_CLASS (self)->inherit != NULL)
    SKERRY_SECTION_GET_CLASS (self)->inherit (self, profile);
}

gboolean
skerry_section_save (SkerrySection *self, SkerrySpec *spec)
{
  SkerrySectionPrivate *priv = skerry_section_get_instance_private (self);
  gboolean valid;

  for (SkerrySpecField field = 0; field < SKERRY_SPEC_N_FIELDS; field++)
    if (priv->rows[field] != NULL)
      skerry_field_set_error (priv->rows[field], NULL);

  valid = SKERRY_SECTION_GET_CLASS (self)->save (self, spec);
  for (SkerrySpecField field = 0; field < SKERRY_SPEC_N_FIELDS; field++)
    {
      g_autoptr (GError) error = NULL;

      if (priv->rows[field] != NULL && skerry_field_find_error (priv->rows[field]) == NULL &&
          !skerry_spec_check_field (spec, field, &error))
        valid = skerry_field_report (priv->rows[field], error);
    }
  return valid;
}

void
skerry_section_append_typed (SkerrySection *self, GString *text)
{
  SKERRY_SECTION_GET_CLASS (self)->append_typed (self, text);
}

gboolean
skerry_section_show_error (SkerrySection *self, const GError *error)
{
  SkerrySectionPrivate *priv = skerry_section_get_instance_private (self);

  if (error->domain != SKERRY_SPEC_ERROR || priv->rows[error->code] == NULL)
    return FALSE;
  skerry_field_report (priv->rows[error->code], error);
  return TRUE;
}
