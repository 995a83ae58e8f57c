#include "ui/profiles/choices/skerry-choices-group.h"

#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/skerry-widgets.h"
#include "ui/profiles/choices/skerry-choice-form.h"
#include "ui/profiles/choices/skerry-choice-kind.h"

#include <glib/gi18n.h>

#define KIND_KEY "skerry-choice-kind"
#define PATH_KEY "skerry-choice-path"

struct _SkerryChoicesGroup
{
  AdwPreferencesGroup parent_instance;
  GtkWidget *add_button;
  GtkListBox *list;

  SkerryFileChoices *choices;
  gboolean for_profile;
  gboolean editable;
};

G_DEFINE_FINAL_TYPE (SkerryChoicesGroup, skerry_choices_group, ADW_TYPE_PREFERENCES_GROUP)

static void
remove_clicked_cb (SkerryChoicesGroup *self, GtkWidget *button)
{
  skerry_choices_remove (self->choices, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), KIND_KEY)),
                         g_object_get_data (G_OBJECT (button), PATH_KEY));
  gtk_widget_grab_focus (self->add_button);
  gtk_list_box_remove (self->list, gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW));
  g_signal_emit_by_name (self, "changed");
}

static void
append_row (SkerryChoicesGroup *self, SkerryChoiceKind kind, const char *path)
{
  g_autofree char *title = skerry_dup_display_path (path);
  g_autofree char *subtitle = g_strjoin (" · ", skerry_choice_kind_get_title (kind),
                                         kind >= SKERRY_CHOICE_SHARE ? skerry_choice_kind_explain (kind) : NULL, NULL);
  AdwActionRow *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, "use-markup", FALSE, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                    "tooltip-text", _ ("Remove Rule"), "visible", self->editable, NULL);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  g_object_set_data (G_OBJECT (button), KIND_KEY, GUINT_TO_POINTER (kind));
  g_object_set_data_full (G_OBJECT (button), PATH_KEY, g_strdup (path), g_free);
  skerry_widget_name (button, _ ("Remove %s"), title);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_clicked_cb), self);
  adw_action_row_add_suffix (row, button);
  gtk_list_box_append (self->list, GTK_WIDGET (row));
}

static void
set_choices (SkerryChoicesGroup *self, const SkerryFileChoices *choices)
{
  g_autoptr (SkerryFileChoices) previous = self->choices;

  self->choices = skerry_file_choices_copy (choices);
  while (gtk_list_box_get_row_at_index (self->list, 0) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, 0)));
  for (SkerryChoiceKind kind = 0; kind < SKERRY_N_CHOICE_KINDS; kind++)
    {
      g_autoptr (GList) paths = skerry_choices_list (self->choices, kind);

      for (GList *link = paths; link != NULL; link = link->next)
        append_row (self, kind, link->data);
    }
}

static void
added_cb (SkerryChoicesGroup *self, SkerryChoiceForm *form)
{
  set_choices (self, skerry_choice_form_get_choices (form));
  g_signal_emit_by_name (self, "changed");
}

static void
add_clicked_cb (SkerryChoicesGroup *self)
{
  g_signal_connect_object (skerry_choice_form_present (GTK_WIDGET (self), self->choices, self->for_profile), "added",
                           G_CALLBACK (added_cb), self, G_CONNECT_SWAPPED);
}

static void
skerry_choices_group_finalize (GObject *object)
{
  skerry_file_choices_free (SKERRY_CHOICES_GROUP (object)->choices);
  G_OBJECT_CLASS (skerry_choices_group_parent_class)->finalize (object);
}

static void
skerry_choices_group_class_init (SkerryChoicesGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_choices_group_finalize;
  g_signal_new ("changed", SKERRY_TYPE_CHOICES_GROUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-choices-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChoicesGroup, add_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChoicesGroup, list);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
}

static void
skerry_choices_group_init (SkerryChoicesGroup *self)
{
  self->choices = skerry_file_choices_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_choices_group_load (SkerryChoicesGroup *self, const SkerryFileChoices *choices, gboolean for_profile,
                           gboolean editable)
{
  self->for_profile = for_profile;
  self->editable = editable;
  gtk_widget_set_visible (self->add_button, editable);
  set_choices (self, choices);
}

const SkerryFileChoices *
skerry_choices_group_get_choices (SkerryChoicesGroup *self)
{
  return self->choices;
}
