#include "config.h"

#include "ui/chat/skerry-going-back.h"

#include <glib/gi18n.h>

#include "sandboxes/changes/skerry-changes.h"
#include "service/skerry-service.h"
#include "ui/changes/skerry-restore-flow.h"
#include "ui/chat/composer/skerry-chat-draft.h"
#include "ui/chat/composer/skerry-prompt-field.h"
#include "ui/compat/skerry-dialogs.h"

/* For the model, so not translated. */
#define FILES_STAY                                                                                                  \
  "The user went back to this point of the conversation and dropped what followed, but kept the changes that were " \
  "made to files since. Look at a file before you rely on what you remember of it."

typedef struct
{
  SkerryChatPane *pane;
  SkerryConversation *conversation;
  SkerrySandbox *sandbox;
  SkerryAgent *agent;
  SkerryChatSession *session;
  SkerryChatMessage *prompt;
  SkerryGoBack way;
  SkerryChatDraft *draft;
  char *notes;      /* What Skerry told the agent along with the prompt, which goes with it; or NULL. */
  SkerryDiff *diff; /* What has changed since, and stays so; or NULL. */
  GtkCheckButton *restore_check;
} Flow;

static void
flow_free (Flow *flow)
{
  g_object_unref (flow->pane);
  g_object_unref (flow->conversation);
  g_object_unref (flow->sandbox);
  g_object_unref (flow->agent);
  g_object_unref (flow->session);
  g_clear_object (&flow->prompt);
  g_object_unref (flow->draft);
  g_free (flow->notes);
  g_clear_pointer (&flow->diff, skerry_diff_unref);
  g_free (flow);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Flow, flow_free)

static SkerryHistory *
get_history (Flow *flow)
{
  return skerry_changes_get_history (skerry_service_get_changes (skerry_service_get_default ()), flow->sandbox);
}

static void
give_to_composer (Flow *flow)
{
  skerry_chat_draft_take (skerry_conversation_get_draft (flow->conversation), flow->draft);
  gtk_widget_activate_action (GTK_WIDGET (flow->pane), "chat.write", NULL);
}

/* What the user has typed is never lost. */
static void
give_up (Flow *flow, const GError *error)
{
  if (flow->way == SKERRY_GO_BACK_EDIT)
    give_to_composer (flow);
  skerry_conversation_report (flow->conversation, error);
}

static void
go_on_in (Flow *flow, SkerryChatSession *session)
{
  if (flow->notes != NULL)
    skerry_sandbox_tell_agent (flow->sandbox, skerry_chat_session_get_id (session), flow->notes);
  if (flow->diff != NULL)
    skerry_sandbox_tell_agent (flow->sandbox, skerry_chat_session_get_id (session), FILES_STAY);
  skerry_conversation_open (flow->conversation, skerry_chat_session_get_id (session), NULL);
  if (flow->way == SKERRY_GO_BACK_FORK || !skerry_conversation_send (flow->conversation, flow->draft))
    give_to_composer (flow);
}

static void
rewound_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    go_on_in (flow, flow->session);
  else
    give_up (flow, error);
}

static void
forked_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) fork = skerry_agent_create_session_finish (SKERRY_AGENT (agent), result, &error);

  if (fork == NULL)
    {
      give_up (flow, error);
      return;
    }
  skerry_chat_session_choose (fork, skerry_chat_session_get_model (flow->session),
                              skerry_chat_session_get_mode (flow->session));
  skerry_chat_session_choose_effort (fork, skerry_chat_session_get_effort (flow->session));
  go_on_in (flow, fork);
}

/* Takes @flow, as do the callbacks. */
static void
ask_agent (Flow *flow)
{
  /* The prompt's row is about to go, and GTK would hand its focus to some message and select that. */
  gtk_widget_activate_action (GTK_WIDGET (flow->pane), "chat.write", NULL);
  if (flow->way == SKERRY_GO_BACK_FORK)
    skerry_agent_fork_async (flow->agent, flow->session, flow->prompt, NULL, forked_cb, flow);
  else
    skerry_agent_rewind_async (flow->agent, flow->session, flow->prompt, NULL, rewound_cb, flow);
}

static void
restored_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;

  g_clear_pointer (&flow->diff, skerry_diff_unref);
  if (skerry_restore_flow_finish (result) != 0)
    ask_agent (g_steal_pointer (&flow));
  else
    give_up (flow, NULL);
}

static void
answered_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  Flow *next = flow;

  if (!skerry_confirm_finish (result) || (flow->way == SKERRY_GO_BACK_EDIT && skerry_chat_draft_is_empty (flow->draft)))
    return;
  if (flow->restore_check != NULL && gtk_check_button_get_active (flow->restore_check))
    skerry_restore_flow_async (GTK_WIDGET (pane), get_history (next), next->diff, SKERRY_SPAN_SINCE, NULL, restored_cb,
                               g_steal_pointer (&flow));
  else
    ask_agent (g_steal_pointer (&flow));
}

static void
ask_user (Flow *flow)
{
  static const char *const words[][3] = {
    [SKERRY_GO_BACK_EDIT] = { N_ ("Edit and Resend"),
                              N_ ("This replaces the message, and removes all that follows it."), N_ ("_Resend") },
    [SKERRY_GO_BACK_RETRY] = { N_ ("Retry from Here?"),
                               N_ ("The message is sent again, and all that follows it is removed."), N_ ("_Retry") },
    [SKERRY_GO_BACK_FORK] = { N_ ("Fork from Here?"),
                              N_ ("A new session gets all that came before this message. This one stays as it is."),
                              N_ ("_Fork") },
  };
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 12));

  if (flow->way == SKERRY_GO_BACK_EDIT)
    gtk_box_append (box, skerry_prompt_field_new (skerry_chat_draft_get_buffer (flow->draft)));
  if (flow->diff != NULL)
    {
      guint count = flow->diff->changes->len;
      g_autofree char *label = g_strdup_printf (ngettext ("Take back the %u change made since",
                                                          "Take back the %u changes made since", count),
                                                count);

      flow->restore_check = GTK_CHECK_BUTTON (gtk_check_button_new_with_label (label));
      gtk_box_append (box, GTK_WIDGET (flow->restore_check));
    }
  skerry_confirm_async (GTK_WIDGET (flow->pane), _ (words[flow->way][0]), _ (words[flow->way][1]), GTK_WIDGET (box),
                        _ (words[flow->way][2]), ADW_RESPONSE_SUGGESTED, answered_cb, flow);
}

/* A checkpoint that has expired leaves nothing to take back. */
static void
compared_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Flow) flow = user_data;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (history), result, NULL);

  if (diff != NULL && diff->changes->len > 0)
    flow->diff = g_steal_pointer (&diff);
  if (gtk_widget_get_root (GTK_WIDGET (flow->pane)) != NULL)
    ask_user (g_steal_pointer (&flow));
}

/* A file that the text names is read anew, and any other is attached again. */
static void
fill_draft (SkerryChatDraft *draft, SkerryChatMessage *prompt)
{
  GListModel *parts = skerry_chat_message_get_parts (prompt);
  g_autoptr (GString) text = g_string_new (NULL);

  skerry_chat_message_append_text (prompt, text);
  gtk_text_buffer_set_text (skerry_chat_draft_get_buffer (draft), text->str, -1);
  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (skerry_chat_part_get_kind (part) != SKERRY_CHAT_PART_FILE)
        continue;

      const char *name = skerry_chat_part_get_text (part);
      g_autofree char *mention = g_strconcat ("@", name, NULL);
      GBytes *base64 = skerry_chat_part_get_file (part).base64;
      SkerryChatAttachment *attachment = NULL;

      if (strstr (text->str, mention) != NULL)
        skerry_chat_draft_mention (draft, name);
      else if (base64 != NULL)
        attachment = skerry_chat_attachment_decode (name, g_bytes_get_data (base64, NULL));
      if (attachment != NULL)
        skerry_chat_draft_attach (draft, attachment, NULL);
    }
}

/* They are a message of their own, right after the prompt and with an ID that is made from its. */
static char *
dup_notes (SkerryChatSession *session, SkerryChatMessage *prompt)
{
  GListModel *messages = skerry_chat_session_get_messages (session);
  guint position;

  if (!g_list_store_find (G_LIST_STORE (messages), prompt, &position))
    return NULL;

  g_autoptr (SkerryChatMessage) next = g_list_model_get_item (messages, position + 1);
  g_autoptr (GString) text = g_string_new (NULL);

  if (next != NULL && skerry_chat_message_is_note (next) &&
      g_str_has_prefix (skerry_chat_message_get_id (next), skerry_chat_message_get_id (prompt)))
    skerry_chat_message_append_text (next, text);
  return text->len > 0 ? g_strdup (text->str) : NULL;
}

gboolean
skerry_can_go_back (SkerryConversation *conversation, SkerryGoBack way)
{
  SkerryChatSession *session = conversation != NULL ? skerry_conversation_get_session (conversation) : NULL;

  if (session == NULL || !skerry_conversation_get_ready (conversation))
    return FALSE;
  if (way == SKERRY_GO_BACK_FORK)
    return skerry_agent_can (skerry_conversation_get_agent (conversation), SKERRY_AGENT_CAN_FORK);
  return skerry_agent_can (skerry_conversation_get_agent (conversation), SKERRY_AGENT_CAN_REWIND) &&
         !skerry_chat_session_is_unfinished (session);
}

void
skerry_go_back (SkerryChatPane *pane, SkerryChatMessage *prompt, SkerryGoBack way)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (pane);

  if (!skerry_can_go_back (conversation, way))
    return;

  Flow *flow = g_new (Flow, 1);

  *flow = (Flow){
    .pane = g_object_ref (pane),
    .conversation = g_object_ref (conversation),
    .sandbox = g_object_ref (skerry_conversation_get_sandbox (conversation)),
    .agent = g_object_ref (skerry_conversation_get_agent (conversation)),
    .session = g_object_ref (skerry_conversation_get_session (conversation)),
    .way = way,
    .draft = skerry_chat_draft_new (),
  };
  if (prompt == NULL)
    {
      ask_agent (flow);
      return;
    }

  guint checkpoint =
      skerry_turn_log_find_checkpoint (skerry_sandbox_get_turn_log (flow->sandbox),
                                       skerry_chat_session_get_id (flow->session), skerry_chat_message_get_id (prompt));

  flow->prompt = g_object_ref (prompt);
  flow->notes = dup_notes (flow->session, prompt);
  fill_draft (flow->draft, prompt);
  if (checkpoint != 0)
    skerry_history_diff_async (get_history (flow), checkpoint, SKERRY_SPAN_SINCE, SKERRY_DIFF_PLAIN, NULL, compared_cb,
                               flow);
  else
    ask_user (flow);
}
