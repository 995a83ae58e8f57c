#include "config.h"

#include "ui/chat/composer/skerry-completion.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "ui/chat/composer/skerry-chat-draft.h"

#define MAX_ROWS 6
#define MAX_COMMAND_ROWS 100
#define MAX_HEIGHT 200
#define MAX_WORD 200
#define WORD_KEY "skerry-word"

struct _SkerryCompletion
{
  SkerryChatPane parent_instance;

  GtkScrolledWindow *scroller;
  GtkListBox *list;
  GCancellable *search;
};

G_DEFINE_FINAL_TYPE (SkerryCompletion, skerry_completion, SKERRY_TYPE_CHAT_PANE)

static SkerryChatDraft *
get_draft (SkerryCompletion *self)
{
  return skerry_conversation_get_draft (skerry_chat_pane_get_conversation (self));
}

/* Whether the word that ends at the cursor is one to complete. */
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
  if (gtk_text_iter_equal (start, end))
    return FALSE;
  return gtk_text_iter_get_char (start) == '@' ||
         (gtk_text_iter_get_char (start) == '/' && gtk_text_iter_is_start (start));
}

static void
cancel_search (SkerryCompletion *self)
{
  g_cancellable_cancel (self->search);
  g_clear_object (&self->search);
}

void
skerry_completion_dismiss (SkerryCompletion *self)
{
  cancel_search (self);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
clear_rows (SkerryCompletion *self)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
}

/* Takes @word, which is what the row puts in the draft. @description may be NULL. */
static void
add_row (SkerryCompletion *self, char *word, const char *title, const char *description)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line, "focusable", FALSE, NULL);

  gtk_box_append (GTK_BOX (line), g_object_new (GTK_TYPE_LABEL, "label", title, "ellipsize", PANGO_ELLIPSIZE_START,
                                                "single-line-mode", TRUE, NULL));
  if (description != NULL)
    gtk_box_append (GTK_BOX (line),
                    g_object_new (GTK_TYPE_LABEL, "label", description, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "single-line-mode", TRUE, "xalign", 0.0, "hexpand", TRUE, "max-width-chars", 1,
                                  "css-classes", (const char *[]){ "dim-label", NULL }, NULL));
  g_object_set_data_full (G_OBJECT (row), WORD_KEY, word, g_free);
  skerry_chat_set_accessible_name (row, title);
  gtk_list_box_append (self->list, row);
}

static void
show_rows (SkerryCompletion *self)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->list, 0);

  gtk_list_box_select_row (self->list, row);
  gtk_widget_set_visible (GTK_WIDGET (self), row != NULL);
}

static void
found_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = skerry_agent_find_files_finish (SKERRY_AGENT (agent), result, &error);
  SkerryCompletion *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  clear_rows (self);
  for (guint i = 0; paths != NULL && paths[i] != NULL && i < MAX_ROWS; i++)
    add_row (self, g_strconcat ("@", paths[i], NULL), paths[i], NULL);
  show_rows (self);
}

/* Those that begin with @typed come before those that only hold it. */
static void
list_commands (SkerryCompletion *self, SkerryChatState *state, const char *typed)
{
  GArray *commands = skerry_chat_catalog_get_commands (skerry_chat_state_get_catalog (state));
  g_autofree char *wanted = g_utf8_casefold (typed, -1);
  guint count = 0;

  clear_rows (self);
  for (guint i = 0; i < 2 * commands->len && count < MAX_COMMAND_ROWS; i++)
    {
      const SkerryChatCommand *command =
          &g_array_index (commands, SkerryChatCommand, i < commands->len ? i : i - commands->len);
      g_autofree char *name = g_utf8_casefold (command->name, -1);
      const char *match = strstr (name, wanted);

      if (match == NULL || (match == name) != (i < commands->len))
        continue;

      char *word = g_strconcat ("/", command->name, NULL);

      add_row (self, word, word, command->description);
      count++;
    }
  show_rows (self);
}

static void
cursor_moved_cb (SkerryCompletion *self, GParamSpec *pspec, GtkTextBuffer *buffer)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  GtkTextIter start;
  GtkTextIter end;

  if (conversation == NULL || !skerry_conversation_get_ready (conversation) || !find_word (buffer, &start, &end))
    {
      skerry_completion_dismiss (self);
      return;
    }

  g_autofree char *word = gtk_text_iter_get_text (&start, &end);
  SkerryAgent *agent = skerry_conversation_get_agent (conversation);

  cancel_search (self);
  if (*word == '/')
    list_commands (self, skerry_agent_get_state (agent), word + 1);
  else if (skerry_agent_can (agent, SKERRY_AGENT_CAN_FIND_FILES))
    {
      self->search = g_cancellable_new ();
      skerry_agent_find_files_async (agent, word + 1, self->search, found_cb, self);
    }
}

static void
row_activated_cb (SkerryCompletion *self, GtkListBoxRow *row)
{
  const char *chosen = g_object_get_data (G_OBJECT (row), WORD_KEY);
  g_autofree char *word = g_strconcat (chosen, " ", NULL);
  GtkTextBuffer *buffer = skerry_chat_draft_get_buffer (get_draft (self));
  GtkTextIter start;
  GtkTextIter end;

  if (!find_word (buffer, &start, &end))
    return;
  if (*chosen == '@')
    skerry_chat_draft_mention (get_draft (self), chosen + 1);
  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, word, -1);
  gtk_text_buffer_end_user_action (buffer);
  skerry_completion_dismiss (self);
}

static void
select_row (SkerryCompletion *self, GtkListBoxRow *row)
{
  graphene_rect_t bounds;

  gtk_list_box_select_row (self->list, row);
  if (gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->list), &bounds))
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (self->scroller), bounds.origin.y,
                               bounds.origin.y + bounds.size.height);
}

/* Then there is nothing left to complete, and Enter sends it. */
static gboolean
is_typed_command (SkerryCompletion *self, GtkListBoxRow *row)
{
  g_autofree char *text = skerry_chat_draft_dup_text (get_draft (self));

  return *text == '/' && g_str_equal (text, g_object_get_data (G_OBJECT (row), WORD_KEY));
}

gboolean
skerry_completion_handle_key (SkerryCompletion *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);

  if (row == NULL || !gtk_widget_get_visible (GTK_WIDGET (self)))
    return FALSE;

  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    {
      row = gtk_list_box_get_row_at_index (self->list, gtk_list_box_row_get_index (row) + (key == GDK_KEY_Up ? -1 : 1));
      if (row != NULL)
        select_row (self, row);
    }
  else if (key == GDK_KEY_Tab || ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && !is_typed_command (self, row)))
    row_activated_cb (self, row);
  else if (key == GDK_KEY_Escape)
    skerry_completion_dismiss (self);
  else
    return FALSE;
  return TRUE;
}

static void
skerry_completion_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerryCompletion *self = SKERRY_COMPLETION (pane);

  skerry_completion_dismiss (self);
  if (skerry_chat_pane_get_conversation (self) != NULL)
    g_signal_handlers_disconnect_by_data (skerry_chat_draft_get_buffer (get_draft (self)), self);
  if (next != NULL)
    g_signal_connect_object (skerry_chat_draft_get_buffer (skerry_conversation_get_draft (next)),
                             "notify::cursor-position", G_CALLBACK (cursor_moved_cb), self, G_CONNECT_SWAPPED);
}

static void
skerry_completion_dispose (GObject *object)
{
  cancel_search (SKERRY_COMPLETION (object));
  G_OBJECT_CLASS (skerry_completion_parent_class)->dispose (object);
}

static void
skerry_completion_class_init (SkerryCompletionClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_completion_dispose;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_completion_reset;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-completion");
}

static void
skerry_completion_init (SkerryCompletion *self)
{
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "can-focus", FALSE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "navigation-sidebar");
  skerry_chat_set_accessible_name (self->list, _ ("Completions"));
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (row_activated_cb), self);
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list, "hscrollbar-policy", GTK_POLICY_NEVER,
                                 "vscrollbar-policy", GTK_POLICY_EXTERNAL, "propagate-natural-height", TRUE,
                                 "max-content-height", MAX_HEIGHT, "can-focus", FALSE, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->scroller));
}
