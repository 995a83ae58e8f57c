#include "ui/profiles/skerry-instruction-form.h"

#include "profiles/skerry-instruction.h"
#include "ui/common/skerry-core.h"
#include "ui/profiles/skerry-instruction-view.h"

#include <glib/gi18n.h>

struct _SkerryInstructionForm
{
  SkerryForm parent_instance;
  GtkWidget *text_row;
  GtkWidget *reset_button;
};

G_DEFINE_FINAL_TYPE (SkerryInstructionForm, skerry_instruction_form, SKERRY_TYPE_FORM)

static gboolean
is_default (SkerryInstructionForm *self)
{
  g_autofree char *text = skerry_field_dup_text (self->text_row);

  return g_str_equal (text, skerry_instruction_get_default ());
}

static void
changed_cb (SkerryInstructionForm *self)
{
  gtk_widget_set_sensitive (self->reset_button, !is_default (self));
}

static void
reset_clicked_cb (SkerryInstructionForm *self)
{
  gtk_widget_grab_focus (self->text_row);
  skerry_field_set_text (self->text_row, skerry_instruction_get_default ());
}

static void
view_clicked_cb (SkerryInstructionForm *self)
{
  g_autoptr (SkerryProfileDraft) draft =
      skerry_profile_dup_draft (skerry_profiles_find (skerry_get_profiles (), SKERRY_GENERAL_PROFILE));
  g_autofree char *typed = skerry_field_dup_text (self->text_row);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = skerry_instruction_check_general (typed, &error);

  if (skerry_field_report (self->text_row, error))
    skerry_view_instruction (GTK_WIDGET (self), draft, text);
}

static void
saved_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryInstructionForm) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error);
  skerry_form_finish (self, error, self->text_row);
}

static void
skerry_instruction_form_submit (SkerryForm *form)
{
  SkerryInstructionForm *self = SKERRY_INSTRUCTION_FORM (form);
  g_autofree char *text = is_default (self) ? NULL : skerry_field_dup_text (self->text_row);

  skerry_profiles_set_general_instruction_async (skerry_get_profiles (), text, saved_cb, g_object_ref (self));
}

static void
skerry_instruction_form_class_init (SkerryInstructionFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  SKERRY_FORM_CLASS (klass)->submit = skerry_instruction_form_submit;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-instruction-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryInstructionForm, text_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryInstructionForm, reset_button);
  gtk_widget_class_bind_template_callback (widget_class, reset_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, view_clicked_cb);
}

static void
skerry_instruction_form_init (SkerryInstructionForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_field_watch (self->text_row, G_CALLBACK (changed_cb), self);
  skerry_field_set_text (self->text_row, skerry_profiles_get_general_instruction (skerry_get_profiles ()));
}

void
skerry_instruction_form_present (GtkWidget *parent)
{
  skerry_form_present (g_object_new (SKERRY_TYPE_INSTRUCTION_FORM, NULL), parent, _ ("General Instruction"),
                       _ ("_Save"));
}
