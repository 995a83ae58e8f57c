#include "ui/chat/skerry-conversation.h"

#include "agent/archive/skerry-stored-agent.h"
#include "base/skerry-values.h"
#include "sandboxes/chats/skerry-chats.h"
#include "sandboxes/setup/skerry-setup.h"
#include "service/skerry-service.h"
#include "ui/chat/composer/skerry-draft-keeper.h"

#define ABORT_SECONDS 5

struct _SkerryConversation
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  SkerryPromptQueue *queue;
  SkerryAgent *agent;
  SkerryAgent *source;
  gboolean has_been_ready; /* Since the sandbox last started. */
  gboolean has_listed;     /* The source reads the archive, and has been asked for its sessions. */

  SkerryChatSession *session;
  char *wanted_id;       /* It outlasts a change of source. NULL for the latest session. */
  gboolean wants_new;    /* No session is shown until one is made. */
  gboolean wants_stored; /* The wanted session may be one that only the archive has. */
  char *sought_id;

  SkerryChatDraft *draft; /* Made when first asked for. */
  SkerryDraftKeeper *keeper;
  char *model; /* These three are for a session that is yet to be made. */
  char *mode;
  char *effort;
  gboolean updating;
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

static SkerryChatSession *
find_session (SkerryAgent *agent, const char *id)
{
  return agent != NULL ? skerry_chat_state_find_root (skerry_agent_get_state (agent), id) : NULL;
}

/* To read the stored copy of a session is to read the session. */
static void
set_watched (SkerryConversation *self, SkerryChatSession *session, gboolean watched)
{
  SkerryChatSession *own = session != NULL ? find_session (self->agent, skerry_chat_session_get_id (session)) : NULL;

  if (own != NULL)
    skerry_chat_session_set_watched (own, watched);
  if (session != NULL && watched && self->sandbox != NULL && self->source != self->agent)
    skerry_turn_log_mark_read (skerry_sandbox_get_turn_log (self->sandbox), skerry_chat_session_get_id (session));
}

static void
set_session (SkerryConversation *self, SkerryChatSession *session)
{
  if (self->session == session)
    return;

  g_autoptr (SkerryChatSession) previous = self->session;

  self->session = session ? g_object_ref (session) : NULL;
  forget_abort (self);
  if (previous != NULL && self->shown)
    skerry_agent_release_session (self->source, previous);
  if (session != NULL && self->shown)
    skerry_agent_hold_session (self->source, session);
  set_watched (self, previous, FALSE);
  set_watched (self, session, self->watched);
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

static gboolean
should_read_archive (SkerryConversation *self)
{
  if (self->sandbox == NULL || self->agent == NULL ||
      skerry_sandbox_get_status (self->sandbox) != SKERRY_STATUS_RUNNING)
    {
      self->has_been_ready = FALSE;
      return TRUE;
    }
  /* A moment without the link does not change what is shown. */
  self->has_been_ready |= skerry_agent_get_ready (self->agent);
  self->wants_stored &= find_session (self->agent, self->wanted_id) == NULL;
  return !self->has_been_ready || self->wants_stored;
}

static void update (SkerryConversation *self);

static void
update_source (SkerryConversation *self)
{
  gboolean is_stored = SKERRY_IS_STORED_AGENT (self->source);

  if (!should_read_archive (self))
    {
      if (self->source == self->agent)
        return;
      set_session (self, NULL);
      g_set_object (&self->source, self->agent);
      return;
    }

  if (!is_stored)
    {
      SkerryChats *chats = skerry_service_get_chats (skerry_service_get_default ());

      set_session (self, NULL);
      g_clear_object (&self->source);
      self->source = skerry_stored_agent_new (skerry_chats_get_archive (chats), skerry_sandbox_get_id (self->sandbox));
      self->has_listed = FALSE;
      g_signal_connect_object (self->source, "notify::ready", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (skerry_agent_get_state (self->source), "changed", G_CALLBACK (emit_changed), self,
                               G_CONNECT_SWAPPED);
    }
  if (self->shown && !self->has_listed)
    {
      self->has_listed = TRUE;
      skerry_agent_refresh_async (self->source, NULL, skerry_conversation_report_cb, g_object_ref (self));
    }
}

static void
update_session (SkerryConversation *self)
{
  SkerryChatSession *session = find_session (self->source, self->wanted_id);

  if (session == NULL && !self->wants_new && skerry_agent_get_ready (self->source))
    {
      /* The archive may lag behind an agent that is about to be ready, so what is wanted is not forgotten. */
      session = find_latest (skerry_agent_get_state (self->source));
      if (session != NULL && (self->wanted_id == NULL || self->source == self->agent))
        skerry_take_string (&self->wanted_id, g_strdup (skerry_chat_session_get_id (session)));
    }
  set_session (self, session);
}

/* A change of session comes back here through the agent's state, and is finished first. */
static void
update (SkerryConversation *self)
{
  if (self->updating || self->sandbox == NULL)
    return;
  self->updating = TRUE;
  if (SKERRY_IS_STORED_AGENT (self->source) && skerry_agent_get_ready (self->source))
    self->wants_stored &= find_session (self->source, self->wanted_id) != NULL;
  update_source (self);
  update_session (self);
  if (!skerry_conversation_get_busy (self))
    forget_abort (self);
  self->updating = FALSE;
  emit_changed (self);
}

void
skerry_conversation_open (SkerryConversation *self, const char *session_id, const char *message_id)
{
  /* The archive does not know a sub-agent's session, so its ID would be lost when the sandbox stops. */
  SkerryChatSession *root = find_session (self->agent, session_id);

  skerry_take_string (&self->wanted_id, g_strdup (root != NULL ? skerry_chat_session_get_id (root) : session_id));
  skerry_take_string (&self->sought_id, g_strdup (message_id));
  self->wants_new = FALSE;
  self->wants_stored = TRUE;
  update (self);
}

char *
skerry_conversation_take_sought (SkerryConversation *self)
{
  return self->session != NULL ? g_steal_pointer (&self->sought_id) : NULL;
}

void
skerry_conversation_begin_session (SkerryConversation *self)
{
  if (self->session != NULL)
    {
      skerry_take_string (&self->model, g_strdup (skerry_chat_session_get_model (self->session)));
      skerry_take_string (&self->effort, g_strdup (skerry_chat_session_get_effort (self->session)));
      g_clear_pointer (&self->mode, g_free);
    }
  g_clear_pointer (&self->wanted_id, g_free);
  self->wants_new = TRUE;
  self->wants_stored = FALSE;
  update (self);
}

static void
session_made_cb (SkerryConversation *self, SkerryChatSession *session)
{
  if (self->wants_new)
    skerry_conversation_open (self, skerry_chat_session_get_id (session), NULL);
}

static void
agent_replaced_cb (SkerryConversation *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);

  if (self->agent != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->agent, self);
      g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
    }
  g_set_object (&self->agent, agent);
  self->has_been_ready = FALSE;
  if (agent != NULL)
    {
      SkerryChatState *state = skerry_agent_get_state (agent);

      g_signal_connect_object (agent, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (state, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (state, "catalog-changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
    }
  update (self);
}

static void
skerry_conversation_finalize (GObject *object)
{
  SkerryConversation *self = SKERRY_CONVERSATION (object);

  forget_abort (self);
  g_clear_weak_pointer (&self->sandbox);
  g_clear_object (&self->session);
  g_clear_object (&self->source);
  g_clear_object (&self->agent);
  g_clear_object (&self->queue);
  g_clear_object (&self->keeper);
  g_clear_object (&self->draft);
  g_free (self->wanted_id);
  g_free (self->sought_id);
  g_free (self->model);
  g_free (self->mode);
  g_free (self->effort);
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

  if (self != NULL)
    return self;

  self = g_object_new (SKERRY_TYPE_CONVERSATION, NULL);
  g_set_weak_pointer (&self->sandbox, sandbox);
  self->queue =
      g_object_ref (skerry_chats_get_queue (skerry_service_get_chats (skerry_service_get_default ()), sandbox));
  g_object_set_data_full (G_OBJECT (sandbox), "skerry-conversation", self, g_object_unref);
  g_signal_connect_object (sandbox, "notify::agent", G_CALLBACK (agent_replaced_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "notify::status-label", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "notify::waiting", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_setup_get (sandbox), "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_sandbox_get_turn_log (sandbox), "changed", G_CALLBACK (emit_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->queue, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->queue, "session-made", G_CALLBACK (session_made_cb), self, G_CONNECT_SWAPPED);
  agent_replaced_cb (self);
  return self;
}

SkerrySandbox *
skerry_conversation_get_sandbox (SkerryConversation *self)
{
  return self->sandbox;
}

SkerryChatDraft *
skerry_conversation_get_draft (SkerryConversation *self)
{
  if (self->draft == NULL)
    {
      self->draft = skerry_chat_draft_new ();
      self->keeper = skerry_draft_keeper_new (self->draft, skerry_sandbox_get_id (self->sandbox));
      g_signal_connect_object (g_application_get_default (), "shutdown", G_CALLBACK (skerry_draft_keeper_flush),
                               self->keeper, G_CONNECT_SWAPPED);
    }
  return self->draft;
}

SkerryPromptQueue *
skerry_conversation_get_queue (SkerryConversation *self)
{
  return self->queue;
}

SkerryAgent *
skerry_conversation_get_source (SkerryConversation *self)
{
  return self->source;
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

const char *
skerry_conversation_get_effort (SkerryConversation *self)
{
  return self->session ? skerry_chat_session_get_effort (self->session) : self->effort;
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
  return self->source == self->agent && skerry_agent_get_ready (self->agent);
}

gboolean
skerry_conversation_shows_queued (SkerryConversation *self, SkerryQueuedPrompt *queued)
{
  /* One that has lost its session has no other place. */
  if (queued->session_id == NULL)
    return self->session == NULL || queued->state == SKERRY_QUEUED_PAUSED;
  return self->session != NULL && g_str_equal (queued->session_id, skerry_chat_session_get_id (self->session));
}

gboolean
skerry_conversation_get_busy (SkerryConversation *self)
{
  GPtrArray *prompts = skerry_prompt_queue_get_prompts (self->queue);

  if (self->session != NULL)
    return skerry_chat_session_get_busy (self->session);
  for (guint i = 0; i < prompts->len; i++)
    if (skerry_conversation_shows_queued (self, prompts->pdata[i]) &&
        skerry_queued_prompt_is_on_its_way (prompts->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
skerry_conversation_get_held (SkerryConversation *self)
{
  return self->sandbox != NULL && skerry_setup_holds_prompt (skerry_setup_get (self->sandbox), self->session);
}

gboolean
skerry_conversation_get_stuck (SkerryConversation *self)
{
  return self->stuck;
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
skerry_conversation_choose (SkerryConversation *self, const SkerryPromptChoice *choice)
{
  replace_unless_null (&self->model, choice->model);
  replace_unless_null (&self->mode, choice->mode);
  replace_unless_null (&self->effort, choice->effort);
  if (self->session != NULL)
    {
      skerry_chat_session_choose (self->session, choice->model, choice->mode);
      skerry_chat_session_choose_effort (self->session, choice->effort);
    }
  emit_changed (self);
}

void
skerry_conversation_set_attention (SkerryConversation *self, gboolean shown, gboolean watched)
{
  gboolean was_shown = self->shown;

  self->shown = shown;
  self->watched = watched;
  if (self->session != NULL && shown != was_shown)
    (shown ? skerry_agent_hold_session : skerry_agent_release_session) (self->source, self->session);
  set_watched (self, self->session, watched);
  if (shown && !was_shown)
    update (self);
}

void
skerry_conversation_report (SkerryConversation *self, const GError *error)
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
  skerry_conversation_report (self, error);
}

static gboolean
enqueue (SkerryConversation *self, const SkerryChatPrompt *prompt)
{
  SkerryChatSession *session = self->session;
  SkerryPromptChoice choice = { session ? skerry_chat_session_get_model (session) : self->model,
                                skerry_conversation_get_mode (self), skerry_conversation_get_effort (self) };
  g_autoptr (GError) error = NULL;

  self->wants_new = session == NULL;
  /* The session that is shown stays so, even if it only stood in for the one that was wanted. */
  skerry_take_string (&self->wanted_id, session ? g_strdup (skerry_chat_session_get_id (session)) : NULL);

  g_autoptr (SkerryQueuedPrompt) queued =
      skerry_prompt_queue_add (self->queue, self->wanted_id, prompt, &choice, &error);

  skerry_conversation_report (self, error);
  if (queued != NULL)
    g_signal_emit (self, signals[SENT], 0);
  return queued != NULL;
}

gboolean
skerry_conversation_send (SkerryConversation *self, SkerryChatDraft *draft)
{
  g_autofree char *text = skerry_chat_draft_dup_text (draft);
  g_auto (GStrv) mentions = skerry_chat_draft_dup_mentions (draft);
  SkerryChatPrompt prompt = { text, skerry_chat_draft_get_attachments (draft), (const char *const *) mentions };

  if (skerry_chat_draft_is_empty (draft) || !enqueue (self, &prompt))
    return FALSE;
  skerry_chat_draft_clear (draft);
  return TRUE;
}

void
skerry_conversation_send_text (SkerryConversation *self, const char *text)
{
  enqueue (self, &(SkerryChatPrompt){ .text = text });
}

void
skerry_conversation_resend (SkerryConversation *self)
{
  if (self->session == NULL)
    return;

  GListModel *messages = skerry_chat_session_get_messages (self->session);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = g_list_model_get_n_items (messages); i > 0; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);

      /* One with no parts carried only a note. One with only attachments must not give way to an earlier prompt. */
      if (skerry_chat_message_get_from_user (message) && !skerry_chat_message_is_note (message) &&
          g_list_model_get_n_items (skerry_chat_message_get_parts (message)) > 0)
        {
          skerry_chat_message_append_text (message, text);
          break;
        }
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
  skerry_agent_abort_async (self->source, self->session, NULL, NULL, NULL);
}
