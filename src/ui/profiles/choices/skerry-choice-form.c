#include "ui/profiles/choices/skerry-choice-form.h"

#include "base/skerry-error.h"
#include "profiles/skerry-profile-draft.h"
#include "ui/common/skerry-widgets.h"
#include "ui/profiles/choices/skerry-choice-kind.h"

#include <glib/gi18n.h>

struct _SkerryChoiceForm
{
  SkerryForm parent_instance;
  GtkWidget *path_row;
  AdwComboRow *kind_row;
  GtkStringList *kinds;

  SkerryFileChoices *choices;
  gboolean for_profile;
};

G_DEFINE_FINAL_TYPE (SkerryChoiceForm, skerry_choice_form, SKERRY_TYPE_FORM)

static void
kind_changed_cb (SkerryChoiceForm *self)
{
  skerry_combo_row_explain (self->kind_row, skerry_choice_kind_explain (adw_combo_row_get_selected (self->kind_row)));
}

static gboolean
add_choice (SkerryChoiceForm *self, SkerryProfileDraft *draft, GError **error)
{
  SkerryChoiceKind kind = adw_combo_row_get_selected (self->kind_row);
  g_autofree char *path = g_strstrip (skerry_field_dup_text (self->path_row));

  if (*path == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Enter a path."));
  if (kind < SKERRY_CHOICE_SHARE && !skerry_rules_tidy_path (path, error))
    return FALSE;
  skerry_file_choices_add (draft->choices, self->choices);
  skerry_choices_add (draft->choices, kind, path);
  return self->for_profile ? skerry_profile_draft_check_choices (draft, error)
                           : skerry_file_choices_check (draft->choices, error);
}

static void
skerry_choice_form_submit (SkerryForm *form)
{
  SkerryChoiceForm *self = SKERRY_CHOICE_FORM (form);
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_draft_new ();
  g_autoptr (GError) error = NULL;

  if (add_choice (self, draft, &error))
    {
      skerry_file_choices_free (self->choices);
      self->choices = skerry_file_choices_copy (draft->choices);
      g_signal_emit_by_name (self, "added");
    }
  skerry_form_finish (self, error, self->path_row);
}

static void
skerry_choice_form_finalize (GObject *object)
{
  skerry_file_choices_free (SKERRY_CHOICE_FORM (object)->choices);
  G_OBJECT_CLASS (skerry_choice_form_parent_class)->finalize (object);
}

static void
skerry_choice_form_class_init (SkerryChoiceFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_choice_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_choice_form_submit;
  g_signal_new ("added", SKERRY_TYPE_CHOICE_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-choice-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChoiceForm, path_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryChoiceForm, kind_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryChoiceForm, kinds);
}

static void
skerry_choice_form_init (SkerryChoiceForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (SkerryChoiceKind kind = 0; kind < SKERRY_N_CHOICE_KINDS; kind++)
    gtk_string_list_append (self->kinds, skerry_choice_kind_get_title (kind));
  adw_combo_row_set_selected (self->kind_row, SKERRY_CHOICE_HIDE);
  g_signal_connect_object (self->kind_row, "notify::selected", G_CALLBACK (kind_changed_cb), self, G_CONNECT_SWAPPED);
  kind_changed_cb (self);
}

SkerryChoiceForm *
skerry_choice_form_present (GtkWidget *parent, const SkerryFileChoices *choices, gboolean for_profile)
{
  SkerryChoiceForm *self = g_object_new (SKERRY_TYPE_CHOICE_FORM, NULL);

  self->choices = skerry_file_choices_copy (choices);
  self->for_profile = for_profile;
  skerry_form_present (self, parent, _ ("Add Rule"), _ ("_Add"));
  return self;
}

const SkerryFileChoices *
skerry_choice_form_get_choices (SkerryChoiceForm *self)
{
  return self->choices;
}
