#include "config.h"

#include "ui/asks/kinds/skerry-question-form.h"

#include <glib/gi18n.h>

typedef struct
{
  const SkerryChatQuestion *question;
  GPtrArray *checks; /* One for each option. */
  GtkEditable *entry;
} Field;

struct _SkerryQuestionForm
{
  GtkBox parent_instance;

  SkerryChatRequest *request;
  GArray *fields;
};

G_DEFINE_FINAL_TYPE (SkerryQuestionForm, skerry_question_form, GTK_TYPE_BOX)

static char *
dup_free_answer (const Field *field)
{
  return g_strstrip (g_strdup (field->entry ? gtk_editable_get_text (field->entry) : ""));
}

static GStrv
dup_answer (const Field *field)
{
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();
  g_autofree char *typed = dup_free_answer (field);

  for (guint i = 0; i < field->checks->len; i++)
    if (gtk_check_button_get_active (g_ptr_array_index (field->checks, i)))
      g_strv_builder_add (values, g_array_index (field->question->options, SkerryChatOption, i).value);
  if (*typed != '\0')
    g_strv_builder_add (values, typed);
  return g_strv_builder_end (values);
}

GPtrArray *
skerry_question_form_dup_answers (SkerryQuestionForm *self)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  for (guint i = 0; i < self->fields->len; i++)
    {
      GStrv answer = dup_answer (&g_array_index (self->fields, Field, i));

      g_ptr_array_add (answers, answer);
      if (*answer == NULL)
        return NULL;
    }
  return g_steal_pointer (&answers);
}

/* A single choice is an option or the user's own words, whichever came last. */
static void
keep_single (const Field *field, gpointer changed)
{
  g_autofree char *typed = dup_free_answer (field);

  if (field->question->multiple || *typed == '\0')
    return;
  if (changed == field->entry)
    for (guint i = 0; i < field->checks->len; i++)
      gtk_check_button_set_active (g_ptr_array_index (field->checks, i), FALSE);
  else if (g_ptr_array_find (field->checks, changed, NULL) && gtk_check_button_get_active (changed))
    gtk_editable_set_text (field->entry, "");
}

static void
changed_cb (SkerryQuestionForm *self, gpointer changed)
{
  for (guint i = 0; i < self->fields->len; i++)
    keep_single (&g_array_index (self->fields, Field, i), changed);
  g_signal_emit_by_name (self, "changed");
}

static void
entry_activated_cb (SkerryQuestionForm *self)
{
  g_signal_emit_by_name (self, "activate");
}

static GtkWidget *
new_check (const SkerryChatOption *option)
{
  GtkWidget *words = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "child", words, NULL);

  gtk_widget_set_margin_start (words, 6);
  gtk_box_append (GTK_BOX (words), skerry_chat_label_new (option->label, NULL));
  if (option->description != NULL && *option->description != '\0')
    {
      GtkWidget *description = skerry_chat_label_new (option->description, "caption");

      gtk_box_append (GTK_BOX (words), description);
      gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, option->description,
                                      -1);
    }
  skerry_chat_set_accessible_name (check, option->label);
  return check;
}

static void
add_field (SkerryQuestionForm *self, const SkerryChatQuestion *question)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "accessible-role",
                              GTK_ACCESSIBLE_ROLE_GROUP, NULL);
  Field field = { question, g_ptr_array_new (), NULL };

  skerry_chat_set_accessible_name (box, question->header);
  gtk_box_append (box, skerry_chat_label_new (question->text, NULL));
  for (guint i = 0; i < question->options->len; i++)
    {
      GtkWidget *check = new_check (&g_array_index (question->options, SkerryChatOption, i));

      if (!question->multiple && i > 0)
        gtk_check_button_set_group (GTK_CHECK_BUTTON (check), g_ptr_array_index (field.checks, 0));
      g_signal_connect_swapped (check, "toggled", G_CALLBACK (changed_cb), self);
      g_ptr_array_add (field.checks, check);
      gtk_box_append (box, check);
    }
  if (question->free_answer)
    {
      g_autofree char *name = g_strdup_printf (_ ("Your Own Answer for %s"), question->header);

      field.entry = g_object_new (GTK_TYPE_ENTRY, "placeholder-text", _ ("Your own answer"), "margin-top", 3, NULL);
      skerry_chat_set_accessible_name (field.entry, name);
      g_signal_connect_swapped (field.entry, "changed", G_CALLBACK (changed_cb), self);
      g_signal_connect_swapped (field.entry, "activate", G_CALLBACK (entry_activated_cb), self);
      gtk_box_append (box, GTK_WIDGET (field.entry));
    }
  g_array_append_val (self->fields, field);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (box));
}

static void
skerry_question_form_finalize (GObject *object)
{
  SkerryQuestionForm *self = SKERRY_QUESTION_FORM (object);

  for (guint i = 0; i < self->fields->len; i++)
    g_ptr_array_unref (g_array_index (self->fields, Field, i).checks);
  g_array_unref (self->fields);
  g_object_unref (self->request);
  G_OBJECT_CLASS (skerry_question_form_parent_class)->finalize (object);
}

static void
skerry_question_form_class_init (SkerryQuestionFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_question_form_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("activate", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_question_form_init (SkerryQuestionForm *self)
{
  self->fields = g_array_new (FALSE, FALSE, sizeof (Field));
}

GtkWidget *
skerry_question_form_new (SkerryChatRequest *request)
{
  SkerryQuestionForm *self =
      g_object_new (SKERRY_TYPE_QUESTION_FORM, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 9, NULL);

  self->request = g_object_ref (request);
  for (guint i = 0; i < request->questions->len; i++)
    add_field (self, &g_array_index (request->questions, SkerryChatQuestion, i));
  return GTK_WIDGET (self);
}
