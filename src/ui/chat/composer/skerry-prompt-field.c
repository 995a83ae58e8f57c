#include "config.h"

#include "ui/chat/composer/skerry-prompt-field.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-chat-pane.h"

GtkWidget *
skerry_prompt_field_new (GtkTextBuffer *buffer)
{
  GtkWidget *view =
      g_object_new (GTK_TYPE_TEXT_VIEW, "buffer", buffer, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab", FALSE,
                    "top-margin", 9, "bottom-margin", 9, "left-margin", 9, "right-margin", 9, NULL);
  GtkWidget *field =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "min-content-height", 140, "width-request", 340, "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  gtk_widget_add_css_class (field, "card");
  skerry_chat_set_accessible_name (view, _ ("Edited Message"));
  g_signal_connect (view, "map", G_CALLBACK (gtk_widget_grab_focus), NULL);
  return field;
}
