#include "config.h"

#include "ui/wizard/sections/skerry-review-section.h"

#include <glib/gi18n.h>

#include "sandboxes/spec/skerry-spec.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/text/skerry-code-view.h"
#include "ui/wizard/environment/skerry-project-notes.h"
#include "ui/wizard/skerry-wording.h"

struct _SkerryReviewSection
{
  SkerrySection parent_instance;

  GtkGrid *summary;
  SkerryProjectNotes *project_notes;
  AdwExpanderRow *advanced_row;
  GtkWidget *commands_row;
  GtkTextView *commands_view;
  SkerryCodeView *dockerfile_view;

  SkerrySpec *spec; /* The one summarized. */
  SkerrySurvey *survey;
};

G_DEFINE_FINAL_TYPE (SkerryReviewSection, skerry_review_section, SKERRY_TYPE_SECTION)

static gboolean
skerry_review_section_save (SkerrySection *section, SkerrySpec *spec)
{
  g_free (spec->environment->custom_commands);
  spec->environment->custom_commands = skerry_field_dup_text (SKERRY_REVIEW_SECTION (section)->commands_view);
  return TRUE;
}

static void
update_dockerfile (SkerryReviewSection *self)
{
  g_autofree char *dockerfile = NULL;

  if (self->spec == NULL)
    return;
  skerry_review_section_save (SKERRY_SECTION (self), self->spec);
  if (!skerry_spec_check_field (self->spec, SKERRY_SPEC_CUSTOM_COMMANDS, NULL))
    *self->spec->environment->custom_commands = '\0';
  dockerfile = skerry_spec_dup_dockerfile (self->spec);
  skerry_code_view_set_text (self->dockerfile_view, dockerfile);
}

static void
commands_changed_cb (SkerryReviewSection *self)
{
  skerry_field_set_error (self->commands_row, NULL);
  update_dockerfile (self);
}

static void
copy_cb (SkerryReviewSection *self)
{
  g_autofree char *dockerfile = skerry_code_view_dup_text (self->dockerfile_view);

  skerry_copy_text (GTK_WIDGET (self), dockerfile);
}

static void
skerry_review_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryReviewSection *self = SKERRY_REVIEW_SECTION (section);

  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->commands_view), spec->environment->custom_commands, -1);
  adw_expander_row_set_expanded (self->advanced_row, *spec->environment->custom_commands != '\0');
}

static void
skerry_review_section_apply_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryReviewSection *self = SKERRY_REVIEW_SECTION (section);

  skerry_project_notes_show_compose (self->project_notes, scan->compose);
  if (scan->survey == NULL)
    return;
  g_clear_pointer (&self->survey, skerry_survey_unref);
  self->survey = skerry_survey_ref (scan->survey);
}

static void
skerry_review_section_finalize (GObject *object)
{
  g_clear_pointer (&SKERRY_REVIEW_SECTION (object)->spec, skerry_spec_free);
  g_clear_pointer (&SKERRY_REVIEW_SECTION (object)->survey, skerry_survey_unref);

  G_OBJECT_CLASS (skerry_review_section_parent_class)->finalize (object);
}

static void
skerry_review_section_class_init (SkerryReviewSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_review_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_review_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_review_section_apply_scan;
  SKERRY_SECTION_CLASS (klass)->save = skerry_review_section_save;

  g_type_ensure (SKERRY_TYPE_CODE_VIEW);
  g_type_ensure (SKERRY_TYPE_PROJECT_NOTES);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-review-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, summary);
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, project_notes);
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, advanced_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, commands_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, commands_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryReviewSection, dockerfile_view);
  gtk_widget_class_bind_template_callback (widget_class, commands_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, copy_cb);
}

static void
skerry_review_section_init (SkerryReviewSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_CUSTOM_COMMANDS, self->commands_row);
}

void
skerry_review_section_summarize (SkerryReviewSection *self, const SkerrySpec *spec)
{
  g_auto (GStrv) summary = skerry_word_summary (spec, self->survey);

  while (gtk_widget_get_first_child (GTK_WIDGET (self->summary)) != NULL)
    gtk_grid_remove_row (self->summary, 0);
  for (int i = 0; summary[i] != NULL; i += 2)
    {
      GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", summary[i], "xalign", 0.0, "yalign", 0.0, NULL);
      GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "label", summary[i + 1], "xalign", 0.0, "wrap", TRUE,
                                       "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);

      gtk_widget_add_css_class (title, "dim-label");
      gtk_grid_attach (self->summary, title, 0, i / 2, 1, 1);
      gtk_grid_attach (self->summary, value, 1, i / 2, 1, 1);
    }

  skerry_project_notes_show_devcontainer (self->project_notes, spec->environment->devcontainer);
  g_clear_pointer (&self->spec, skerry_spec_free);
  self->spec = skerry_spec_copy (spec);
  update_dockerfile (self);
}
