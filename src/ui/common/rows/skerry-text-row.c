#include "ui/common/rows/skerry-text-row.h"

#include "ui/common/forms/skerry-field.h"
#include "ui/common/skerry-widgets.h"

#define MIN_HEIGHT 96

struct _SkerryTextRow
{
  SkerryContentRow parent_instance;
  GtkWidget *view;
};

G_DEFINE_FINAL_TYPE (SkerryTextRow, skerry_text_row, SKERRY_TYPE_CONTENT_ROW)

static void
title_changed_cb (SkerryTextRow *self)
{
  skerry_widget_name (self->view, "%s", adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self)));
}

static gboolean
skerry_text_row_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (SKERRY_TEXT_ROW (widget)->view);
}

static void
skerry_text_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_object_set_property (G_OBJECT (SKERRY_TEXT_ROW (object)->view), "monospace", value);
}

static void
skerry_text_row_class_init (SkerryTextRowClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = skerry_text_row_set_property;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_text_row_grab_focus;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_boolean ("monospace", NULL, NULL, FALSE, G_PARAM_WRITABLE));
}

static void
skerry_text_row_init (SkerryTextRow *self)
{
  self->view = g_object_new (GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab", FALSE, "left-margin",
                             12, "right-margin", 12, "top-margin", 12, "bottom-margin", 12, NULL);
  g_object_set (self, "overflow", GTK_OVERFLOW_HIDDEN, "child",
                g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "hscrollbar-policy", GTK_POLICY_NEVER,
                              "min-content-height", MIN_HEIGHT, NULL),
                NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "text-area");
  skerry_field_set_input (GTK_WIDGET (self), self->view);
  g_signal_connect (self, "notify::title", G_CALLBACK (title_changed_cb), NULL);
}
