#include "config.h"

#include "ui/chat/transcript/skerry-message-row.h"

#include <glib/gi18n.h>

#include "ui/chat/transcript/skerry-markdown-view.h"
#include "ui/chat/transcript/skerry-thumbnail.h"

#define PART_KEY "skerry-part"
#define MAX_NAME_BYTES 200

struct _SkerryMessageRow
{
  GtkBox parent_instance;

  SkerryChatMessage *message;
  GtkWidget *heading; /* The first child of a note; else NULL. */
  GtkLabel *error;    /* The last child, after those of the parts. */
};

G_DEFINE_FINAL_TYPE (SkerryMessageRow, skerry_message_row, GTK_TYPE_BOX)

static gboolean
is_blank (SkerryChatPart *part)
{
  const char *text = skerry_chat_part_get_text (part);

  return skerry_chat_part_get_kind (part) != SKERRY_CHAT_PART_TOOL && text[strspn (text, " \n")] == '\0';
}

gboolean
skerry_message_part_is_step (SkerryChatMessage *message, SkerryChatPart *part)
{
  SkerryChatPartKind kind = skerry_chat_part_get_kind (part);

  return !is_blank (part) && (kind == SKERRY_CHAT_PART_TOOL || kind == SKERRY_CHAT_PART_REASONING ||
                              skerry_chat_message_is_summary (message));
}

gboolean
skerry_message_part_is_words (SkerryChatMessage *message, SkerryChatPart *part)
{
  return !is_blank (part) && !skerry_message_part_is_step (message, part);
}

gboolean
skerry_message_has_words (SkerryChatMessage *message)
{
  GListModel *parts = skerry_chat_message_get_parts (message);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (skerry_message_part_is_words (message, part))
        return TRUE;
    }
  return skerry_chat_message_get_error (message) != NULL;
}

static GtkWidget *
new_file_widget (SkerryChatPart *part)
{
  g_autofree char *name = skerry_chat_clip (skerry_chat_part_get_text (part), MAX_NAME_BYTES);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  GtkWidget *thumbnail = skerry_thumbnail_new_for_part (part, name);
  GtkWidget *chip =
      g_object_new (ADW_TYPE_BIN, "halign", GTK_ALIGN_START, "child", skerry_chat_label_new (name, "caption"), NULL);

  gtk_widget_add_css_class (chip, "chat-chip");
  if (thumbnail != NULL)
    gtk_box_append (GTK_BOX (box), thumbnail);
  gtk_box_append (GTK_BOX (box), chip);
  return box;
}

static GtkWidget *
new_part_widget (SkerryMessageRow *self, SkerryChatPart *part)
{
  GtkWidget *widget = skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TEXT
                          ? skerry_markdown_view_new (skerry_chat_message_get_from_user (self->message))
                          : new_file_widget (part);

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
skerry_message_row_update (SkerryMessageRow *self, int *budget)
{
  GListModel *parts = skerry_chat_message_get_parts (self->message);
  const char *error = skerry_chat_message_get_error (self->message);
  GtkWidget *previous = self->heading;
  gboolean current = TRUE;

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (!skerry_message_part_is_words (self->message, part))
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
        current &= skerry_markdown_view_update (SKERRY_MARKDOWN_VIEW (widget), part, budget);
    }
  remove_between (self, previous, GTK_WIDGET (self->error));
  skerry_chat_label_show (self->error, error);
  return current;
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
}

static void
skerry_message_row_init (SkerryMessageRow *self)
{
  self->error = GTK_LABEL (skerry_chat_label_new (NULL, "error"));
  gtk_label_set_selectable (self->error, TRUE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->error));
}

GtkWidget *
skerry_message_row_new (SkerryChatMessage *message)
{
  SkerryMessageRow *self =
      g_object_new (SKERRY_TYPE_MESSAGE_ROW, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
  gboolean from_user = skerry_chat_message_get_from_user (message);
  gboolean is_note = skerry_chat_message_is_note (message);

  self->message = g_object_ref (message);
  skerry_chat_set_accessible_name (self, is_note ? "Skerry" : from_user ? _ ("You") : _ ("Agent"));
  if (is_note)
    {
      self->heading = skerry_chat_label_new (_ ("Skerry told the agent"), "caption-heading");
      gtk_box_prepend (GTK_BOX (self), self->heading);
      g_object_set (self, "spacing", 0, "css-classes", (const char *[]){ "vertical", "note", NULL }, NULL);
    }
  else if (from_user)
    g_object_set (self, "halign", GTK_ALIGN_END, "css-classes", (const char *[]){ "vertical", "prompt", NULL }, NULL);
  return GTK_WIDGET (self);
}
