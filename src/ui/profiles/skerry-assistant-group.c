#include "ui/profiles/skerry-assistant-group.h"

#include "profiles/skerry-assistants.h"
#include "ui/common/skerry-toast.h"

struct _SkerryAssistantGroup
{
  AdwPreferencesGroup parent_instance;
  AdwComboRow *style_row; /* In the order of SkerrySnippetStyle. */
  GtkLabel *snippet_label;
};

G_DEFINE_FINAL_TYPE (SkerryAssistantGroup, skerry_assistant_group, ADW_TYPE_PREFERENCES_GROUP)

static char *
dup_snippet (SkerryAssistantGroup *self)
{
  return skerry_assistant_snippet (adw_combo_row_get_selected (self->style_row), NULL);
}

static void
update (SkerryAssistantGroup *self)
{
  g_autofree char *snippet = dup_snippet (self);

  gtk_label_set_text (self->snippet_label, g_strchomp (snippet));
}

static void
copy_clicked_cb (SkerryAssistantGroup *self)
{
  g_autofree char *snippet = dup_snippet (self);

  skerry_copy_text (GTK_WIDGET (self), snippet);
}

static void
skerry_assistant_group_class_init (SkerryAssistantGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-assistant-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryAssistantGroup, style_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryAssistantGroup, snippet_label);
  gtk_widget_class_bind_template_callback (widget_class, copy_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
skerry_assistant_group_init (SkerryAssistantGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  update (self);
}
