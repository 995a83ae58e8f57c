#include "config.h"

#include "ui/wizard/sections/skerry-limits-section.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/wizard/skerry-wording.h"

struct _SkerryLimitsSection
{
  SkerrySection parent_instance;

  GtkWidget *memory_row;
  GtkWidget *cpus_row;
  GtkWidget *processes_row;

  guint64 loaded_memory;
  double loaded_cpus;
};

G_DEFINE_FINAL_TYPE (SkerryLimitsSection, skerry_limits_section, SKERRY_TYPE_SECTION)

static char *
dup_stripped (GtkWidget *row)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (row))));
}

static gboolean
read_cpus (GtkWidget *row, double *cpus)
{
  g_autofree char *text = g_strdelimit (dup_stripped (row), ",", '.');
  char *end;
  double value = g_ascii_strtod (text, &end);

  if (*end == '\0' && isfinite (value))
    *cpus = value;
  else
    skerry_field_set_error (row, _ ("Enter a number such as 2 or 1.5, or nothing for all processors."));
  return skerry_field_find_error (row) == NULL;
}

static gboolean
read_processes (GtkWidget *row, guint *processes)
{
  g_autofree char *text = dup_stripped (row);
  guint64 value;

  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &value, NULL))
    *processes = value;
  else
    skerry_field_set_error (row, _ ("Enter a whole number, such as 4096."));
  return skerry_field_find_error (row) == NULL;
}

static void
show_resources (SkerryLimitsSection *self, guint64 memory, double cpus)
{
  g_autofree char *memory_text = skerry_word_memory (memory);
  g_autofree char *cpus_text = g_strdup_printf ("%.10g", cpus);

  gtk_editable_set_text (GTK_EDITABLE (self->memory_row), memory_text);
  gtk_editable_set_text (GTK_EDITABLE (self->cpus_row), cpus > 0 ? cpus_text : "");
}

static void
skerry_limits_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryLimitsSection *self = SKERRY_LIMITS_SECTION (section);
  g_autofree char *processes = g_strdup_printf ("%u", spec->processes);

  self->loaded_memory = spec->memory;
  self->loaded_cpus = spec->cpus;
  show_resources (self, spec->memory, spec->cpus);
  gtk_editable_set_text (GTK_EDITABLE (self->processes_row), processes);
}

static void
skerry_limits_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  SkerryLimitsSection *self = SKERRY_LIMITS_SECTION (section);

  show_resources (self, profile != NULL ? profile->memory : self->loaded_memory,
                  profile != NULL ? profile->cpus : self->loaded_cpus);
}

static gboolean
skerry_limits_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryLimitsSection *self = SKERRY_LIMITS_SECTION (section);
  g_autoptr (GError) error = NULL;
  gboolean valid;

  skerry_parse_memory (gtk_editable_get_text (GTK_EDITABLE (self->memory_row)), &spec->memory, &error);
  valid = skerry_field_report (self->memory_row, error);
  valid &= read_cpus (self->cpus_row, &spec->cpus);
  valid &= read_processes (self->processes_row, &spec->processes);
  return valid;
}

static void
skerry_limits_section_class_init (SkerryLimitsSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  SKERRY_SECTION_CLASS (klass)->load = skerry_limits_section_load;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_limits_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_limits_section_save;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-limits-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryLimitsSection, memory_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryLimitsSection, cpus_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryLimitsSection, processes_row);
}

static void
skerry_limits_section_init (SkerryLimitsSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_MEMORY, self->memory_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_CPUS, self->cpus_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_PROCESSES, self->processes_row);
}
