#include "config.h"

#include "ui/chat/transcript/skerry-transcript-row.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-going-back.h"
#include "ui/chat/transcript/skerry-message-row.h"
#include "ui/chat/transcript/skerry-step-group.h"
#include "ui/chat/transcript/skerry-turn-footer.h"
#include "ui/common/skerry-toast.h"

struct _SkerryTranscriptRow
{
  GtkBox parent_instance;

  SkerryChatMessage *message;
  SkerryChatPane *pane;
  /* Each is made when it is first needed. */
  GtkWidget *content; /* The words, or a box around them. */
  GtkWidget *words;
  GtkWidget *steps;
  GtkWidget *footer;
  gboolean current; /* The words are. */
};

G_DEFINE_FINAL_TYPE (SkerryTranscriptRow, skerry_transcript_row, GTK_TYPE_BOX)

static void
prepare_menu (GtkMenuButton *button, gpointer user_data)
{
  SkerryTranscriptRow *self = user_data;
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self->pane);
  gboolean can_rewind = skerry_can_go_back (conversation, SKERRY_GO_BACK_RETRY);

  gtk_widget_action_set_enabled (user_data, "message.edit", can_rewind);
  gtk_widget_action_set_enabled (user_data, "message.retry", can_rewind);
  gtk_widget_action_set_enabled (user_data, "message.fork", skerry_can_go_back (conversation, SKERRY_GO_BACK_FORK));
  if (gtk_menu_button_get_menu_model (button) != NULL)
    return;

  g_autoptr (GMenu) menu = g_menu_new ();

  g_menu_append (menu, _ ("_Edit and Resend…"), "message.edit");
  g_menu_append (menu, _ ("_Retry…"), "message.retry");
  g_menu_append (menu, _ ("_Fork from Here…"), "message.fork");
  g_menu_append (menu, _ ("Copy _Message"), "message.copy");
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static GtkWidget *
add_menu (SkerryTranscriptRow *self, GtkWidget *words)
{
  GtkWidget *box = g_object_new (GTK_TYPE_GRID, "hexpand", FALSE, "column-spacing", 3, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame", FALSE,
                                    "valign", GTK_ALIGN_START, "tooltip-text", _ ("Edit, Retry or Fork"), NULL);

  /* The button pushes the words to the end. To align the grid, GTK would measure it for a height that it cannot have.
   */
  g_object_set (button, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
  gtk_widget_set_hexpand (words, FALSE);
  gtk_widget_add_css_class (button, "prompt-menu");
  skerry_chat_set_accessible_name (button, _ ("Edit, Retry or Fork"));
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), prepare_menu, self, NULL);
  gtk_grid_attach (GTK_GRID (box), button, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (box), words, 1, 0, 1, 1);
  return box;
}

static gboolean
update_words (SkerryTranscriptRow *self, int *budget)
{
  gboolean has_words = skerry_message_has_words (self->message);

  if (has_words && self->words == NULL)
    {
      gboolean is_prompt =
          skerry_chat_message_get_from_user (self->message) && !skerry_chat_message_is_note (self->message);

      self->words = skerry_message_row_new (self->message);
      self->content = is_prompt ? add_menu (self, self->words) : self->words;
      gtk_box_prepend (GTK_BOX (self), self->content);
    }
  if (self->words == NULL)
    return TRUE;
  gtk_widget_set_visible (self->content, has_words);
  return skerry_message_row_update (SKERRY_MESSAGE_ROW (self->words), budget);
}

static gboolean
update_steps (SkerryTranscriptRow *self, GPtrArray *steps, gboolean show_steps, int *budget)
{
  if (steps == NULL || steps->len == 0)
    {
      if (self->steps != NULL)
        gtk_box_remove (GTK_BOX (self), g_steal_pointer (&self->steps));
      return TRUE;
    }
  if (self->steps == NULL)
    {
      self->steps = skerry_step_group_new (self->pane);
      gtk_box_insert_child_after (GTK_BOX (self), self->steps, self->content);
      (*budget)--;
    }
  return skerry_step_group_update (SKERRY_STEP_GROUP (self->steps), steps, show_steps, budget);
}

static void
update_footer (SkerryTranscriptRow *self, int *budget)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self->pane);
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (conversation);
  const char *session_id = skerry_chat_session_get_id (skerry_conversation_get_session (conversation));
  const char *id = skerry_chat_message_get_id (self->message);

  if (self->footer != NULL || sandbox == NULL ||
      skerry_turn_log_find_ending (skerry_sandbox_get_turn_log (sandbox), session_id, id) == NULL)
    return;
  self->footer = skerry_turn_footer_new (sandbox, session_id, id);
  gtk_box_append (GTK_BOX (self), self->footer);
  (*budget)--;
}

static gboolean
shows (GtkWidget *child)
{
  return child != NULL && gtk_widget_get_visible (child);
}

gboolean
skerry_transcript_row_update (SkerryTranscriptRow *self, GPtrArray *steps, gboolean show_steps, int *budget)
{
  if (!self->current)
    self->current = update_words (self, budget);

  gboolean done = update_steps (self, steps, show_steps, budget) && self->current;

  update_footer (self, budget);
  gtk_widget_set_visible (GTK_WIDGET (self), shows (self->content) || shows (self->steps) || shows (self->footer));
  return done;
}

static void
message_changed_cb (SkerryTranscriptRow *self)
{
  self->current = FALSE;
  if (gtk_widget_get_parent (GTK_WIDGET (self)) != NULL)
    skerry_chat_pane_queue_update (self->pane);
}

static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_autoptr (GString) text = g_string_new (NULL);

  skerry_chat_message_append_text (SKERRY_TRANSCRIPT_ROW (widget)->message, text);
  skerry_copy_text (widget, text->str);
}

static void
go_back_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryTranscriptRow *self = SKERRY_TRANSCRIPT_ROW (widget);

  skerry_go_back (self->pane, self->message,
                  g_str_equal (name, "message.edit")    ? SKERRY_GO_BACK_EDIT
                  : g_str_equal (name, "message.retry") ? SKERRY_GO_BACK_RETRY
                                                        : SKERRY_GO_BACK_FORK);
}

static void
skerry_transcript_row_finalize (GObject *object)
{
  g_object_unref (SKERRY_TRANSCRIPT_ROW (object)->message);
  G_OBJECT_CLASS (skerry_transcript_row_parent_class)->finalize (object);
}

static void
skerry_transcript_row_class_init (SkerryTranscriptRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_transcript_row_finalize;
  gtk_widget_class_set_css_name (widget_class, "skerry-transcript-row");
  gtk_widget_class_install_action (widget_class, "message.copy", NULL, copy_activated);
  gtk_widget_class_install_action (widget_class, "message.edit", NULL, go_back_activated);
  gtk_widget_class_install_action (widget_class, "message.retry", NULL, go_back_activated);
  gtk_widget_class_install_action (widget_class, "message.fork", NULL, go_back_activated);
}

static void
skerry_transcript_row_init (SkerryTranscriptRow *self)
{
}

GtkWidget *
skerry_transcript_row_new (SkerryChatMessage *message, SkerryChatPane *pane)
{
  SkerryTranscriptRow *self = g_object_new (SKERRY_TYPE_TRANSCRIPT_ROW, "orientation", GTK_ORIENTATION_VERTICAL,
                                            "spacing", 9, "visible", FALSE, NULL);

  self->message = g_object_ref (message);
  self->pane = pane;
  g_signal_connect_object (message, "changed", G_CALLBACK (message_changed_cb), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

SkerryChatMessage *
skerry_transcript_row_get_message (SkerryTranscriptRow *self)
{
  return self->message;
}
