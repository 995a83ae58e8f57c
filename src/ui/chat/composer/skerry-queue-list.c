#include "config.h"

#include "ui/chat/composer/skerry-queue-list.h"

#include <glib/gi18n.h>

#include "ui/chat/composer/skerry-chat-draft.h"
#include "ui/chat/composer/skerry-prompt-field.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#define QUEUED_KEY "skerry-queued"
#define MAX_SHOWN_BYTES 200
/* Two rows and a glimpse of the third, so that the transcript keeps its room. */
#define MAX_HEIGHT 104

struct _SkerryQueueList
{
  SkerryChatPane parent_instance;

  GtkWidget *scroller;
  GtkBox *rows;
  GString *shown; /* What the rows were made from. */
};

G_DEFINE_FINAL_TYPE (SkerryQueueList, skerry_queue_list, SKERRY_TYPE_CHAT_PANE)

typedef struct
{
  SkerryConversation *conversation;
  SkerryQueuedPrompt *queued;
  SkerryChatDraft *draft;
} Edit;

static SkerryQueuedPrompt *
get_queued (GtkWidget *button)
{
  return g_object_get_data (G_OBJECT (gtk_widget_get_parent (button)), QUEUED_KEY);
}

static void
edited_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autofree Edit *edit = user_data;
  g_autoptr (SkerryConversation) conversation = edit->conversation;
  g_autoptr (SkerryQueuedPrompt) queued = edit->queued;
  g_autoptr (SkerryChatDraft) draft = edit->draft;
  SkerryPromptQueue *queue = skerry_conversation_get_queue (conversation);
  g_autofree char *text = skerry_chat_draft_dup_text (draft);
  g_autoptr (GError) error = NULL;

  if (skerry_confirm_finish (result) && !skerry_prompt_queue_edit (queue, queued, text, &error))
    {
      skerry_chat_draft_take (skerry_conversation_get_draft (conversation), draft);
      skerry_conversation_report (conversation, error);
    }
  skerry_prompt_queue_set_editing (queue, queued, FALSE);
}

static void
edit_cb (SkerryQueueList *self, GtkWidget *button)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  Edit edit = { g_object_ref (conversation), g_object_ref (get_queued (button)), skerry_chat_draft_new () };
  GtkTextBuffer *buffer = skerry_chat_draft_get_buffer (edit.draft);

  gtk_text_buffer_set_text (buffer, edit.queued->prompt->text, -1);
  skerry_prompt_queue_set_editing (skerry_conversation_get_queue (conversation), edit.queued, TRUE);
  skerry_confirm_async (GTK_WIDGET (self), _ ("Edit Queued Message"), "", skerry_prompt_field_new (buffer), _ ("_Save"),
                        ADW_RESPONSE_SUGGESTED, edited_cb, g_memdup2 (&edit, sizeof edit));
}

static void
act (SkerryQueueList *self, GtkWidget *button,
     gboolean (*action) (SkerryPromptQueue *, SkerryQueuedPrompt *, GError **))
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  g_autoptr (GError) error = NULL;

  gtk_widget_activate_action (button, "chat.write", NULL);
  action (skerry_conversation_get_queue (conversation), get_queued (button), &error);
  skerry_conversation_report (conversation, error);
}

static void
remove_cb (SkerryQueueList *self, GtkWidget *button)
{
  act (self, button, skerry_prompt_queue_remove);
}

static void
send_now_cb (SkerryQueueList *self, GtkWidget *button)
{
  /* It gets a new session, and would vanish from under the one that is shown. */
  if (get_queued (button)->session_id == NULL)
    skerry_conversation_begin_session (skerry_chat_pane_get_conversation (self));
  act (self, button, skerry_prompt_queue_send_now);
}

static GtkWidget *
add_button (SkerryQueueList *self, GtkWidget *row, const char *property, const char *value, const char *tooltip,
            GCallback callback)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, property, value, "tooltip-text", tooltip, "has-frame", FALSE,
                                    "valign", GTK_ALIGN_CENTER, NULL);

  g_signal_connect_swapped (button, "clicked", callback, self);
  gtk_box_append (GTK_BOX (row), button);
  return button;
}

static char *
dup_title (SkerryQueuedPrompt *queued)
{
  const SkerryChatPrompt *prompt = queued->prompt;
  const char *text = *prompt->text != '\0' || prompt->attachments->len == 0
                         ? prompt->text
                         : ((SkerryChatAttachment *) prompt->attachments->pdata[0])->name;

  return g_strdelimit (skerry_chat_clip (text, MAX_SHOWN_BYTES), "\r\n\t", ' ');
}

/* NULL for one that is about to show in the transcript. */
static const char *
describe_state (SkerryConversation *conversation, SkerryQueuedPrompt *queued)
{
  if (skerry_queued_prompt_is_on_its_way (queued))
    return skerry_conversation_get_held (conversation) ? _ ("Will be sent when set-up has ended") : NULL;
  if (queued->problem != NULL)
    return queued->problem;
  return skerry_conversation_get_ready (conversation) ? _ ("Queued") : _ ("Will be sent when the agent is ready");
}

static gboolean
can_send_now (SkerryConversation *conversation, SkerryQueuedPrompt *queued)
{
  return queued->state == SKERRY_QUEUED_PAUSED ||
         (!queued->urgent && skerry_conversation_get_ready (conversation) &&
          skerry_agent_can (skerry_conversation_get_agent (conversation), SKERRY_AGENT_CAN_STEER));
}

static GtkWidget *
new_row (SkerryQueueList *self, SkerryConversation *conversation, SkerryQueuedPrompt *queued)
{
  g_autofree char *title = dup_title (queued);
  const char *state = describe_state (conversation, queued);
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_GROUP, NULL);
  GtkWidget *words = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);

  g_object_set_data_full (G_OBJECT (row), QUEUED_KEY, g_object_ref (queued), g_object_unref);
  skerry_chat_set_accessible_name (row, title);
  gtk_box_append (GTK_BOX (words),
                  g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (GTK_BOX (words),
                  g_object_new (GTK_TYPE_LABEL, "label", state, "tooltip-text", queued->problem, "xalign", 0.0,
                                "single-line-mode", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                                (const char *[]){ "caption", queued->problem ? "warning" : "dim-label", NULL }, NULL));
  gtk_box_append (GTK_BOX (row), words);
  if (skerry_queued_prompt_is_on_its_way (queued))
    return row;

  if (can_send_now (conversation, queued))
    add_button (self, row, "label", _ ("Send Now"),
                queued->problem == NULL ? _ ("The agent reads it after its current step") : NULL,
                G_CALLBACK (send_now_cb));
  skerry_widget_name (add_button (self, row, "icon-name", "document-edit-symbolic", _ ("Edit"), G_CALLBACK (edit_cb)),
                      _ ("Edit “%s”"), title);
  skerry_widget_name (add_button (self, row, "icon-name", "window-close-symbolic", _ ("Remove"),
                                  G_CALLBACK (remove_cb)),
                      _ ("Remove “%s”"), title);
  return row;
}

static void
skerry_queue_list_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryQueueList *self = SKERRY_QUEUE_LIST (pane);
  GPtrArray *prompts = skerry_prompt_queue_get_prompts (skerry_conversation_get_queue (conversation));
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();
  g_autoptr (GString) now = g_string_new (NULL);

  for (guint i = 0; i < prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = prompts->pdata[i];
      const char *state = describe_state (conversation, queued);
      g_autofree char *title = dup_title (queued);

      if (state == NULL || !skerry_conversation_shows_queued (conversation, queued))
        continue;
      g_ptr_array_add (listed, queued);
      g_string_append_printf (now, "%s %d %s %s\n", queued->id, can_send_now (conversation, queued), state, title);
    }
  if (g_string_equal (now, self->shown))
    return;

  g_string_assign (self->shown, now->str);
  skerry_chat_box_clear (self->rows);
  for (guint i = 0; i < listed->len; i++)
    gtk_box_append (self->rows, new_row (self, conversation, listed->pdata[i]));
  gtk_widget_set_visible (self->scroller, listed->len > 0);
}

static void
skerry_queue_list_finalize (GObject *object)
{
  g_string_free (SKERRY_QUEUE_LIST (object)->shown, TRUE);
  G_OBJECT_CLASS (skerry_queue_list_parent_class)->finalize (object);
}

static void
skerry_queue_list_class_init (SkerryQueueListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_queue_list_finalize;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_queue_list_update;
}

static void
skerry_queue_list_init (SkerryQueueList *self)
{
  self->shown = g_string_new (NULL);
  self->rows = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "accessible-role",
                             GTK_ACCESSIBLE_ROLE_GROUP, NULL);
  skerry_chat_set_accessible_name (self->rows, _ ("Queued Messages"));
  gtk_widget_add_css_class (GTK_WIDGET (self->rows), "queued-messages");
  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child",
                    g_object_new (GTK_TYPE_VIEWPORT, "child", self->rows, "scroll-to-focus", TRUE, NULL),
                    "hscrollbar-policy", GTK_POLICY_NEVER, "vscrollbar-policy", GTK_POLICY_EXTERNAL,
                    "propagate-natural-height", TRUE, "max-content-height", MAX_HEIGHT, "visible", FALSE, NULL);
  adw_bin_set_child (ADW_BIN (self), self->scroller);
}
