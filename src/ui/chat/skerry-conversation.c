#include "ui/chat/skerry-conversation.h"

#include "sandboxes/setup/skerry-setup.h"
#include "ui/chat/composer/skerry-draft-keeper.h"

#define ABORT_SECONDS 5

struct _SkerryConversation
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  SkerryAgent *agent;
  SkerryChatSession *session;
  SkerryChatDraft *draft; /* Made when first asked for. */
  SkerryDraftKeeper *keeper;
  SkerryChatDraft *outgoing; /* Until the agent has taken it. */
  char *model;               /* For a session that is yet to be made. */
  char *mode;
  gboolean shown;
  gboolean watched;
  gboolean stuck;
  guint abort_timer;
};

G_DEFINE_FINAL_TYPE (SkerryConversation, skerry_conversation, G_TYPE_OBJECT)

enum
{
  CHANGED,
  FAILED,
  SENT,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
emit_changed (SkerryConversation *self)
{
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
forget_abort (SkerryConversation *self)
{
  g_clear_handle_id (&self->abort_timer, g_source_remove);
  self->stuck = FALSE;
}

void
skerry_conversation_select (SkerryConversation *self, SkerryChatSession *session)
{
  if (self->session == session)
    return;

  g_autoptr (SkerryChatSession) previous = self->session;

  self->session = session ? g_object_ref (session) : NULL;
  forget_abort (self);
  if (previous != NULL && self->shown)
    skerry_agent_release_session (self->agent, previous);
  if (session != NULL && self->shown)
    skerry_agent_hold_session (self->agent, session);
  if (previous != NULL)
    skerry_chat_session_set_watched (previous, FALSE);
  if (session != NULL)
    skerry_chat_session_set_watched (session, self->watched);
  emit_changed (self);
}

static SkerryChatSession *
find_latest (SkerryChatState *state)
{
  GListModel *sessions = skerry_chat_state_get_sessions (state);
  SkerryChatSession *latest = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (latest == NULL || skerry_chat_session_get_updated (session) > skerry_chat_session_get_updated (latest))
        latest = session;
    }
  return latest;
}

static void
agent_changed_cb (SkerryConversation *self)
{
  SkerryChatState *state = skerry_agent_get_state (self->agent);

  if (self->session != NULL && !skerry_chat_state_find_session (state, skerry_chat_session_get_id (self->session)))
    skerry_conversation_select (self, NULL);
  if (self->session == NULL && self->outgoing == NULL && skerry_agent_get_ready (self->agent))
    skerry_conversation_select (self, find_latest (state));
  if (!skerry_conversation_get_busy (self))
    forget_abort (self);
  emit_changed (self);
}

static void
agent_replaced_cb (SkerryConversation *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);

  if (self->agent != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->agent, self);
      g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
      skerry_conversation_select (self, NULL);
    }
  g_set_object (&self->agent, agent);
  if (agent == NULL)
    {
      emit_changed (self);
      return;
    }

  SkerryChatState *state = skerry_agent_get_state (agent);

  g_signal_connect_object (agent, "notify", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "changed", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "catalog-changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  agent_changed_cb (self);
}

static void
skerry_conversation_finalize (GObject *object)
{
  SkerryConversation *self = SKERRY_CONVERSATION (object);

  forget_abort (self);
  g_clear_weak_pointer (&self->sandbox);
  g_clear_object (&self->session);
  g_clear_object (&self->agent);
  g_clear_object (&self->keeper);
  g_clear_object (&self->draft);
  g_free (self->model);
  g_free (self->mode);
  G_OBJECT_CLASS (skerry_conversation_parent_class)->finalize (object);
}

static void
skerry_conversation_class_init (SkerryConversationClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_conversation_finalize;
  signals[CHANGED] = g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[FAILED] =
      g_signal_new ("failed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[SENT] = g_signal_new ("sent", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_conversation_init (SkerryConversation *self)
{
}

SkerryConversation *
skerry_conversation_get (SkerrySandbox *sandbox)
{
  SkerryConversation *self = g_object_get_data (G_OBJECT (sandbox), "skerry-conversation");

  if (self == NULL)
    {
      self = g_object_new (SKERRY_TYPE_CONVERSATION, NULL);
      g_set_weak_pointer (&self->sandbox, sandbox);
      g_object_set_data_full (G_OBJECT (sandbox), "skerry-conversation", self, g_object_unref);
      g_signal_connect_object (sandbox, "notify::agent", G_CALLBACK (agent_replaced_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (skerry_setup_get (sandbox), "changed", G_CALLBACK (emit_changed), self,
                               G_CONNECT_SWAPPED);
      g_signal_connect_object (sandbox, "notify::waiting", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
      agent_replaced_cb (self);
    }
  return self;
}

SkerrySandbox *
skerry_conversation_get_sandbox (SkerryConversation *self)
{
  return self->sandbox;
}

/* A prompt that is still on its way may never arrive. */
static void
shutdown_cb (SkerryConversation *self)
{
  if (self->outgoing != NULL)
    skerry_chat_draft_take (self->draft, self->outgoing);
  skerry_draft_keeper_flush (self->keeper);
}

SkerryChatDraft *
skerry_conversation_get_draft (SkerryConversation *self)
{
  if (self->draft == NULL)
    {
      self->draft = skerry_chat_draft_new ();
      self->keeper = skerry_draft_keeper_new (self->draft, skerry_sandbox_get_id (self->sandbox));
      g_signal_connect_object (g_application_get_default (), "shutdown", G_CALLBACK (shutdown_cb), self,
                               G_CONNECT_SWAPPED);
    }
  return self->draft;
}

SkerryAgent *
skerry_conversation_get_agent (SkerryConversation *self)
{
  return self->agent;
}

SkerryChatState *
skerry_conversation_get_state (SkerryConversation *self)
{
  return self->agent ? skerry_agent_get_state (self->agent) : NULL;
}

SkerryChatSession *
skerry_conversation_get_session (SkerryConversation *self)
{
  return self->session;
}

const SkerryChatModel *
skerry_conversation_get_model (SkerryConversation *self)
{
  if (self->agent == NULL)
    return NULL;

  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (skerry_agent_get_state (self->agent));
  const SkerryChatModel *model =
      skerry_chat_catalog_find_model (catalog,
                                      self->session ? skerry_chat_session_get_model (self->session) : self->model);

  return model ? model : skerry_chat_catalog_find_model (catalog, NULL);
}

const char *
skerry_conversation_get_mode (SkerryConversation *self)
{
  return self->session ? skerry_chat_session_get_mode (self->session) : self->mode;
}

static SkerryChatPart *
find_running_tool (SkerryChatMessage *message)
{
  GListModel *parts = skerry_chat_message_get_parts (message);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TOOL &&
          skerry_chat_part_get_status (part) == SKERRY_CHAT_PART_RUNNING)
        return part;
    }
  return NULL;
}

SkerryChatPart *
skerry_conversation_get_running_tool (SkerryConversation *self)
{
  if (self->session == NULL || !skerry_chat_session_get_busy (self->session))
    return NULL;

  SkerryChatMessage *last = skerry_chat_history_get_last_step (skerry_chat_session_get_history (self->session));

  return last ? find_running_tool (last) : NULL;
}

gboolean
skerry_conversation_get_ready (SkerryConversation *self)
{
  return self->agent != NULL && skerry_agent_get_ready (self->agent);
}

gboolean
skerry_conversation_get_busy (SkerryConversation *self)
{
  return self->session ? skerry_chat_session_get_busy (self->session) : self->outgoing != NULL;
}

gboolean
skerry_conversation_get_held (SkerryConversation *self)
{
  return self->sandbox != NULL && skerry_setup_holds_prompt (skerry_setup_get (self->sandbox), self->session);
}

char *
skerry_conversation_dup_outgoing_text (SkerryConversation *self)
{
  return self->outgoing != NULL ? skerry_chat_draft_dup_text (self->outgoing) : NULL;
}

gboolean
skerry_conversation_get_stuck (SkerryConversation *self)
{
  return self->stuck;
}

gboolean
skerry_conversation_can_send (SkerryConversation *self)
{
  return skerry_conversation_get_ready (self) && !skerry_conversation_get_busy (self) && self->outgoing == NULL;
}

static void
replace_unless_null (char **member, const char *value)
{
  if (value != NULL)
    {
      g_free (*member);
      *member = g_strdup (value);
    }
}

void
skerry_conversation_choose (SkerryConversation *self, const char *model, const char *mode)
{
  replace_unless_null (&self->model, model);
  replace_unless_null (&self->mode, mode);
  if (self->session != NULL)
    skerry_chat_session_choose (self->session, model, mode);
  emit_changed (self);
}

void
skerry_conversation_set_attention (SkerryConversation *self, gboolean shown, gboolean watched)
{
  if (self->session != NULL && shown != self->shown)
    (shown ? skerry_agent_hold_session : skerry_agent_release_session) (self->agent, self->session);
  self->shown = shown;
  self->watched = watched;
  if (self->session != NULL)
    skerry_chat_session_set_watched (self->session, watched);
}

static void
report (SkerryConversation *self, const GError *error)
{
  if (error != NULL)
    g_signal_emit (self, signals[FAILED], 0, error->message);
}

void
skerry_conversation_report_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryConversation) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  report (self, error);
}

static void
end_sending (SkerryConversation *self, const GError *error)
{
  if (error != NULL)
    skerry_chat_draft_take (skerry_conversation_get_draft (self), self->outgoing);
  g_clear_object (&self->outgoing);
  report (self, error);
  emit_changed (self);
}

static void
sent_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryConversation) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  end_sending (self, error);
}

static void
send_outgoing (SkerryConversation *self, SkerryAgent *agent, SkerryChatSession *session)
{
  g_autofree char *text = skerry_chat_draft_dup_text (self->outgoing);
  g_auto (GStrv) mentions = skerry_chat_draft_dup_mentions (self->outgoing);
  SkerryChatPrompt prompt = { text, skerry_chat_draft_get_attachments (self->outgoing),
                              (const char *const *) mentions };

  skerry_agent_send_async (agent, session, &prompt, NULL, sent_cb, g_object_ref (self));
}

static SkerryChatSession *
finish_creating (SkerryConversation *self, GObject *agent, GAsyncResult *result, GError **error)
{
  SkerryChatSession *session = skerry_agent_create_session_finish (SKERRY_AGENT (agent), result, error);

  if (session != NULL && SKERRY_AGENT (agent) == self->agent)
    skerry_conversation_select (self, session);
  return session;
}

static void
created_for_prompt_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryConversation) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) session = finish_creating (self, agent, result, &error);

  if (session == NULL)
    {
      end_sending (self, error);
      return;
    }
  skerry_chat_session_choose (session, self->model, self->mode);
  send_outgoing (self, SKERRY_AGENT (agent), session);
}

/* Takes @outgoing. */
static void
begin_sending (SkerryConversation *self, SkerryChatDraft *outgoing)
{
  self->outgoing = outgoing;
  if (self->session != NULL)
    send_outgoing (self, self->agent, self->session);
  else
    skerry_agent_create_session_async (self->agent, NULL, NULL, NULL, NULL, created_for_prompt_cb, g_object_ref (self));
  g_signal_emit (self, signals[SENT], 0);
  emit_changed (self);
}

void
skerry_conversation_send (SkerryConversation *self)
{
  if (!skerry_conversation_can_send (self) || skerry_chat_draft_is_empty (skerry_conversation_get_draft (self)))
    return;

  SkerryChatDraft *outgoing = skerry_chat_draft_new ();

  skerry_chat_draft_take (outgoing, self->draft);
  begin_sending (self, outgoing);
}

void
skerry_conversation_send_text (SkerryConversation *self, const char *text)
{
  if (!skerry_conversation_can_send (self))
    return;

  SkerryChatDraft *outgoing = skerry_chat_draft_new ();

  gtk_text_buffer_set_text (skerry_chat_draft_get_buffer (outgoing), text, -1);
  begin_sending (self, outgoing);
}

void
skerry_conversation_resend (SkerryConversation *self)
{
  if (!skerry_conversation_can_send (self) || self->session == NULL)
    return;

  GListModel *messages = skerry_chat_session_get_messages (self->session);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = g_list_model_get_n_items (messages); i > 0 && text->len == 0; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);

      if (skerry_chat_message_get_from_user (message) && !skerry_chat_message_is_note (message))
        skerry_chat_message_append_text (message, text);
    }
  /* After a long turn the prompt is pages back, but the agent still has it. This is for the model, so not translated.
   */
  skerry_conversation_send_text (self, text->len > 0 ? text->str : "Continue.");
}

static void
abort_overdue_cb (gpointer data)
{
  SkerryConversation *self = data;

  self->abort_timer = 0;
  self->stuck = TRUE;
  emit_changed (self);
}

void
skerry_conversation_abort (SkerryConversation *self)
{
  if (self->session == NULL || !skerry_chat_session_is_unfinished (self->session))
    return;
  if (self->abort_timer == 0 && skerry_chat_session_get_busy (self->session))
    self->abort_timer = g_timeout_add_once (ABORT_SECONDS * 1000, abort_overdue_cb, self);
  /* If this fails, the offer to restart says so. */
  skerry_agent_abort_async (self->agent, self->session, NULL, NULL, NULL);
}

static void
created_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryConversation) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) session = finish_creating (self, agent, result, &error);

  report (self, error);
}

void
skerry_conversation_create_session (SkerryConversation *self, const char *title, const char *model)
{
  if (self->agent != NULL)
    skerry_agent_create_session_async (self->agent, title, NULL, model, NULL, created_cb, g_object_ref (self));
}
