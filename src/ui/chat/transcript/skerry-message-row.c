#include "config.h"

#include "ui/chat/transcript/skerry-message-row.h"

#include <glib/gi18n.h>

#include "ui/chat/transcript/skerry-markdown-view.h"
#include "ui/chat/transcript/skerry-step-row.h"
#include "ui/chat/transcript/skerry-turn-footer.h"
#include "ui/common/skerry-toast.h"

#define PART_KEY "skerry-part"

struct _SkerryMessageRow
{
  GtkBox parent_instance;

  SkerryChatMessage *message;
  SkerryChatPane *pane;
  GtkWidget *heading; /* The first child of a note; else NULL. */
  GtkLabel *error;    /* The last child, after those of the parts. */
  gboolean current;
  gboolean show_steps;
};

G_DEFINE_FINAL_TYPE (SkerryMessageRow, skerry_message_row, GTK_TYPE_BOX)

static gboolean
is_shown (SkerryChatPart *part, gboolean show_steps)
{
  SkerryChatPartKind kind = skerry_chat_part_get_kind (part);
  const char *text = skerry_chat_part_get_text (part);

  if (!show_steps && (kind == SKERRY_CHAT_PART_TOOL || kind == SKERRY_CHAT_PART_REASONING))
    return FALSE;
  return kind == SKERRY_CHAT_PART_TOOL || text[strspn (text, " \n")] != '\0';
}

gboolean
skerry_message_has_content (SkerryChatMessage *message, gboolean show_steps)
{
  GListModel *parts = skerry_chat_message_get_parts (message);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (is_shown (part, show_steps))
        return TRUE;
    }
  return skerry_chat_message_get_error (message) != NULL;
}

static GtkWidget *
new_part_widget (SkerryMessageRow *self, SkerryChatPart *part)
{
  GtkWidget *widget;

  if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TEXT)
    widget = skerry_markdown_view_new (skerry_chat_message_get_from_user (self->message));
  else if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_FILE)
    {
      g_autofree char *name = g_utf8_substring (skerry_chat_part_get_text (part), 0,
                                                MIN (g_utf8_strlen (skerry_chat_part_get_text (part), -1), 200));

      widget = g_object_new (ADW_TYPE_BIN, "halign", GTK_ALIGN_START, "child", skerry_chat_label_new (name, "caption"),
                             NULL);
      gtk_widget_add_css_class (widget, "chat-chip");
    }
  else
    widget = skerry_step_row_new (part);
  g_object_set_data_full (G_OBJECT (widget), PART_KEY, g_object_ref (part), g_object_unref);
  return widget;
}

static GtkWidget *
find_part_widget (GtkWidget *child, SkerryChatPart *part)
{
  while (child != NULL && g_object_get_data (G_OBJECT (child), PART_KEY) != part)
    child = gtk_widget_get_next_sibling (child);
  return child;
}

static GtkWidget *
child_after (SkerryMessageRow *self, GtkWidget *previous)
{
  return previous ? gtk_widget_get_next_sibling (previous) : gtk_widget_get_first_child (GTK_WIDGET (self));
}

static void
remove_between (SkerryMessageRow *self, GtkWidget *previous, GtkWidget *next)
{
  while (child_after (self, previous) != next)
    gtk_box_remove (GTK_BOX (self), child_after (self, previous));
}

gboolean
skerry_message_row_update (SkerryMessageRow *self, gboolean show_steps, int *budget)
{
  GListModel *parts = skerry_chat_message_get_parts (self->message);
  const char *error = skerry_chat_message_get_error (self->message);
  GtkWidget *previous = self->heading;

  if (self->current && self->show_steps == show_steps)
    return TRUE;

  self->current = TRUE;
  self->show_steps = show_steps;
  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (!is_shown (part, show_steps))
        continue;

      GtkWidget *widget = find_part_widget (child_after (self, previous), part);

      if (widget == NULL)
        {
          widget = new_part_widget (self, part);
          gtk_box_insert_child_after (GTK_BOX (self), widget, previous);
          (*budget)--;
        }
      remove_between (self, previous, widget);
      previous = widget;
      if (SKERRY_IS_MARKDOWN_VIEW (widget))
        self->current &= skerry_markdown_view_update (SKERRY_MARKDOWN_VIEW (widget), part, budget);
      else if (SKERRY_IS_STEP_ROW (widget))
        skerry_step_row_update (SKERRY_STEP_ROW (widget));
    }
  remove_between (self, previous, GTK_WIDGET (self->error));
  skerry_chat_label_show (self->error, error);
  gtk_widget_set_visible (GTK_WIDGET (self),
                          skerry_message_has_content (self->message, show_steps) ||
                              gtk_widget_get_visible (gtk_widget_get_last_child (GTK_WIDGET (self))));
  return self->current;
}

static void
message_changed_cb (SkerryMessageRow *self)
{
  self->current = FALSE;
  if (gtk_widget_get_parent (GTK_WIDGET (self)) != NULL)
    skerry_chat_pane_queue_update (self->pane);
}

static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_autoptr (GString) text = g_string_new (NULL);

  skerry_chat_message_append_text (SKERRY_MESSAGE_ROW (widget)->message, text);
  skerry_copy_text (widget, text->str);
}

static void
skerry_message_row_finalize (GObject *object)
{
  g_object_unref (SKERRY_MESSAGE_ROW (object)->message);
  G_OBJECT_CLASS (skerry_message_row_parent_class)->finalize (object);
}

static void
skerry_message_row_class_init (SkerryMessageRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_message_row_finalize;
  gtk_widget_class_set_css_name (widget_class, "skerry-message");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_install_action (widget_class, "message.copy", NULL, copy_activated);
}

static void
skerry_message_row_init (SkerryMessageRow *self)
{
  self->error = GTK_LABEL (skerry_chat_label_new (NULL, "error"));
  gtk_label_set_selectable (self->error, TRUE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->error));
}

GtkWidget *
skerry_message_row_new (SkerryChatMessage *message, SkerryChatPane *pane)
{
  SkerryMessageRow *self = g_object_new (SKERRY_TYPE_MESSAGE_ROW, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                                         "visible", FALSE, NULL);
  gboolean from_user = skerry_chat_message_get_from_user (message);
  gboolean is_note = skerry_chat_message_is_note (message);

  self->message = g_object_ref (message);
  self->pane = pane;
  skerry_chat_set_accessible_name (self, is_note ? "Skerry" : from_user ? _ ("You") : _ ("Agent"));
  if (is_note)
    {
      self->heading = skerry_chat_label_new (_ ("Skerry told the agent"), "caption-heading");
      gtk_box_prepend (GTK_BOX (self), self->heading);
      g_object_set (self, "spacing", 0, "css-classes", (const char *[]){ "vertical", "note", NULL }, NULL);
    }
  else if (from_user)
    g_object_set (self, "halign", GTK_ALIGN_END, "css-classes", (const char *[]){ "vertical", "prompt", NULL }, NULL);
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (pane);
  GtkWidget *footer =
      skerry_turn_footer_new (skerry_conversation_get_sandbox (conversation),
                              skerry_chat_session_get_id (skerry_conversation_get_session (conversation)),
                              skerry_chat_message_get_id (message));

  gtk_box_append (GTK_BOX (self), footer);
  g_signal_connect_swapped (footer, "notify::visible", G_CALLBACK (message_changed_cb), self);
  g_signal_connect_object (message, "changed", G_CALLBACK (message_changed_cb), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

SkerryChatMessage *
skerry_message_row_get_message (SkerryMessageRow *self)
{
  return self->message;
}
