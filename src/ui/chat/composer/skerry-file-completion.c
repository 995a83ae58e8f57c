#include "config.h"

#include "ui/chat/composer/skerry-file-completion.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "ui/chat/composer/skerry-chat-draft.h"

#define MAX_ROWS 6
#define MAX_WORD 200

struct _SkerryFileCompletion
{
  SkerryChatPane parent_instance;

  GtkListBox *list;
  GCancellable *search;
};

G_DEFINE_FINAL_TYPE (SkerryFileCompletion, skerry_file_completion, SKERRY_TYPE_CHAT_PANE)

static SkerryChatDraft *
get_draft (SkerryFileCompletion *self)
{
  return skerry_conversation_get_draft (skerry_chat_pane_get_conversation (self));
}

/* Whether the word that ends at the cursor begins with @. */
static gboolean
find_word (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end)
{
  gtk_text_buffer_get_iter_at_mark (buffer, end, gtk_text_buffer_get_insert (buffer));
  *start = *end;
  for (int length = 0; length < MAX_WORD && gtk_text_iter_backward_char (start); length++)
    if (g_unichar_isspace (gtk_text_iter_get_char (start)))
      {
        gtk_text_iter_forward_char (start);
        break;
      }
  return !gtk_text_iter_equal (start, end) && gtk_text_iter_get_char (start) == '@';
}

static void
cancel_search (SkerryFileCompletion *self)
{
  g_cancellable_cancel (self->search);
  g_clear_object (&self->search);
}

static void
dismiss (SkerryFileCompletion *self)
{
  cancel_search (self);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
found_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = skerry_agent_find_files_finish (SKERRY_AGENT (agent), result, &error);
  SkerryFileCompletion *self = user_data;
  GtkListBoxRow *row;

  if (skerry_is_cancelled (error))
    return;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; paths != NULL && paths[i] != NULL && i < MAX_ROWS; i++)
    {
      GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", paths[i], "ellipsize", PANGO_ELLIPSIZE_START,
                                       "single-line-mode", TRUE, "xalign", 0.0, NULL);

      row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", label, "focusable", FALSE, NULL);
      skerry_chat_set_accessible_name (row, paths[i]);
      gtk_list_box_append (self->list, GTK_WIDGET (row));
    }
  row = gtk_list_box_get_row_at_index (self->list, 0);
  gtk_list_box_select_row (self->list, row);
  gtk_widget_set_visible (GTK_WIDGET (self), row != NULL);
}

static gboolean
can_search (SkerryConversation *conversation)
{
  return conversation != NULL && skerry_conversation_get_ready (conversation) &&
         skerry_agent_can (skerry_conversation_get_agent (conversation), SKERRY_AGENT_CAN_FIND_FILES);
}

static void
cursor_moved_cb (SkerryFileCompletion *self, GParamSpec *pspec, GtkTextBuffer *buffer)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  GtkTextIter start;
  GtkTextIter end;

  if (!can_search (conversation) || !find_word (buffer, &start, &end))
    {
      dismiss (self);
      return;
    }

  g_autofree char *word = gtk_text_iter_get_text (&start, &end);

  cancel_search (self);
  self->search = g_cancellable_new ();
  skerry_agent_find_files_async (skerry_conversation_get_agent (conversation), word + 1, self->search, found_cb, self);
}

static void
row_activated_cb (SkerryFileCompletion *self, GtkListBoxRow *row)
{
  const char *path = gtk_label_get_text (GTK_LABEL (gtk_list_box_row_get_child (row)));
  g_autofree char *word = g_strconcat ("@", path, " ", NULL);
  GtkTextBuffer *buffer = skerry_chat_draft_get_buffer (get_draft (self));
  GtkTextIter start;
  GtkTextIter end;

  if (!find_word (buffer, &start, &end))
    return;
  skerry_chat_draft_mention (get_draft (self), path);
  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, word, -1);
  gtk_text_buffer_end_user_action (buffer);
  dismiss (self);
}

gboolean
skerry_file_completion_handle_key (SkerryFileCompletion *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);

  if (row == NULL || !gtk_widget_get_visible (GTK_WIDGET (self)))
    return FALSE;

  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    {
      row = gtk_list_box_get_row_at_index (self->list, gtk_list_box_row_get_index (row) + (key == GDK_KEY_Up ? -1 : 1));
      if (row != NULL)
        gtk_list_box_select_row (self->list, row);
    }
  else if (key == GDK_KEY_Tab || key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    row_activated_cb (self, row);
  else if (key == GDK_KEY_Escape)
    dismiss (self);
  else
    return FALSE;
  return TRUE;
}

static void
skerry_file_completion_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerryFileCompletion *self = SKERRY_FILE_COMPLETION (pane);

  dismiss (self);
  if (skerry_chat_pane_get_conversation (self) != NULL)
    g_signal_handlers_disconnect_by_data (skerry_chat_draft_get_buffer (get_draft (self)), self);
  if (next != NULL)
    g_signal_connect_object (skerry_chat_draft_get_buffer (skerry_conversation_get_draft (next)),
                             "notify::cursor-position", G_CALLBACK (cursor_moved_cb), self, G_CONNECT_SWAPPED);
}

static void
skerry_file_completion_dispose (GObject *object)
{
  cancel_search (SKERRY_FILE_COMPLETION (object));
  G_OBJECT_CLASS (skerry_file_completion_parent_class)->dispose (object);
}

static void
skerry_file_completion_class_init (SkerryFileCompletionClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_file_completion_dispose;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_file_completion_reset;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-completion");
}

static void
skerry_file_completion_init (SkerryFileCompletion *self)
{
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "can-focus", FALSE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "navigation-sidebar");
  skerry_chat_set_accessible_name (self->list, _ ("Matching Files"));
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (row_activated_cb), self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
}
