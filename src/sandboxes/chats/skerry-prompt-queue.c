#include "config.h"

#include "sandboxes/chats/skerry-prompt-queue.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-saver.h"

struct _SkerryPromptQueue
{
  GObject parent_instance;

  SkerrySaver *saver;
  GPtrArray *prompts;
  SkerryAgent *agent;
  GPtrArray *held; /* Sessions whose last turn must be known before the next prompt goes. */
  guint advance_source;
};

G_DEFINE_FINAL_TYPE (SkerryPromptQueue, skerry_prompt_queue, G_TYPE_OBJECT)

enum
{
  CHANGED,
  WANTED,
  SESSION_MADE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

/* A prompt on its way. */
typedef struct
{
  SkerryPromptQueue *queue;
  SkerryQueuedPrompt *queued;
} Delivery;

static void queue_advance (SkerryPromptQueue *self);

static Delivery *
delivery_new (SkerryPromptQueue *self, SkerryQueuedPrompt *queued)
{
  return g_memdup2 (&(Delivery){ g_object_ref (self), g_object_ref (queued) }, sizeof (Delivery));
}

static void
delivery_free (Delivery *delivery)
{
  g_object_unref (delivery->queue);
  g_object_unref (delivery->queued);
  g_free (delivery);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Delivery, delivery_free)

static JsonObject *
describe (gpointer data)
{
  SkerryPromptQueue *self = data;

  if (self->prompts->len == 0)
    return NULL;

  JsonArray *list = json_array_new ();

  for (guint i = 0; i < self->prompts->len; i++)
    json_array_add_object_element (list, skerry_queued_prompt_to_json (self->prompts->pdata[i], TRUE));
  return skerry_json_new ("prompts", skerry_json_array (list), NULL);
}

static void
commit (SkerryPromptQueue *self)
{
  skerry_saver_queue (self->saver, SKERRY_SAVE_NOW);
  g_signal_emit (self, signals[CHANGED], 0);
  queue_advance (self);
}

static gboolean
is_for (SkerryQueuedPrompt *queued, const char *session_id)
{
  return g_strcmp0 (queued->session_id, session_id) == 0;
}

/* What comes later builds on what comes first, so it is paused too. */
static void
pause_session (SkerryPromptQueue *self, const char *session_id, const char *problem)
{
  gboolean has_paused = FALSE;

  for (guint i = 0; i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = self->prompts->pdata[i];

      if (queued->state == SKERRY_QUEUED_WAITING && is_for (queued, session_id))
        {
          skerry_queued_prompt_pause (queued, problem);
          has_paused = TRUE;
        }
    }
  if (has_paused)
    commit (self);
}

static void
fail (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, const GError *error)
{
  skerry_queued_prompt_pause (queued, error->message);
  pause_session (self, queued->session_id, _ ("Not sent, since the message before it was not"));
  commit (self);
}

static void
sent_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Delivery) delivery = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    {
      fail (delivery->queue, delivery->queued, error);
      return;
    }
  g_ptr_array_remove (delivery->queue->prompts, delivery->queued);
  commit (delivery->queue);
}

static void
deliver (SkerryPromptQueue *self, SkerryAgent *agent, SkerryQueuedPrompt *queued, SkerryChatSession *session)
{
  /* Only a choice that differs is one, since an agent may record each. */
  const char *model = g_strcmp0 (queued->model, skerry_chat_session_get_model (session)) != 0 ? queued->model : NULL;
  const char *mode = g_strcmp0 (queued->mode, skerry_chat_session_get_mode (session)) != 0 ? queued->mode : NULL;

  queued->state = SKERRY_QUEUED_SENDING;
  skerry_chat_session_choose (session, model, mode);
  skerry_chat_session_choose_effort (session, queued->effort);
  skerry_agent_send_async (agent, session, queued->prompt, NULL, sent_cb, delivery_new (self, queued));
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
leaving_cb (SkerryPromptQueue *self, SkerryChatSession *session)
{
  for (guint i = 0; i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = self->prompts->pdata[i];

      if (queued->state == SKERRY_QUEUED_SENDING && is_for (queued, skerry_chat_session_get_id (session)))
        {
          queued->state = SKERRY_QUEUED_LEAVING;
          skerry_saver_queue (self->saver, SKERRY_SAVE_NOW);
        }
    }
}

static void
session_made_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Delivery) delivery = user_data;
  SkerryPromptQueue *self = delivery->queue;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) session = skerry_agent_create_session_finish (SKERRY_AGENT (agent), result, &error);

  if (session == NULL)
    {
      fail (self, delivery->queued, error);
      return;
    }
  for (guint i = 0; i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = self->prompts->pdata[i];

      if (queued->session_id == NULL && queued->state != SKERRY_QUEUED_PAUSED)
        queued->session_id = g_strdup (skerry_chat_session_get_id (session));
    }
  g_signal_emit (self, signals[SESSION_MADE], 0, session);
  deliver (self, SKERRY_AGENT (agent), delivery->queued, session);
  commit (self);
}

/* The session's prompt that is on its way, or else the next to go; or NULL. */
static SkerryQueuedPrompt *
find_next (SkerryPromptQueue *self, const char *session_id)
{
  SkerryQueuedPrompt *next = NULL;

  for (guint i = 0; i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = self->prompts->pdata[i];

      if (!is_for (queued, session_id) || queued->state == SKERRY_QUEUED_PAUSED)
        continue;
      if (skerry_queued_prompt_is_on_its_way (queued))
        return queued;
      if (next == NULL || (queued->urgent && !next->urgent))
        next = queued;
    }
  return next;
}

static gboolean
may_cut_in (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, SkerryChatSession *session)
{
  if (!skerry_chat_session_get_busy (session))
    return queued->urgent || !queued->follows;
  return queued->urgent && skerry_agent_can (self->agent, SKERRY_AGENT_CAN_STEER) &&
         skerry_chat_session_get_prompt_phase (session) != SKERRY_CHAT_PROMPT_SENDING;
}

static void
advance_prompt (SkerryPromptQueue *self, SkerryQueuedPrompt *queued)
{
  SkerryChatSession *session =
      skerry_chat_state_find_session (skerry_agent_get_state (self->agent), queued->session_id);

  if (queued->session_id == NULL)
    {
      queued->state = SKERRY_QUEUED_SENDING;
      skerry_agent_create_session_async (self->agent, NULL, NULL, NULL, NULL, session_made_cb,
                                         delivery_new (self, queued));
      g_signal_emit (self, signals[CHANGED], 0);
      return;
    }

  gboolean cuts_in = may_cut_in (self, queued, session);

  if (!cuts_in && skerry_chat_session_is_unfinished (session))
    queued->follows = TRUE;
  else if (!cuts_in && skerry_chat_session_get_notice (session) != NULL)
    pause_session (self, queued->session_id, _ ("Not sent, since the turn before it did not finish"));
  else if (cuts_in || skerry_chat_session_get_loaded (session))
    deliver (self, self->agent, queued, session);
}

static void
release_sessions (SkerryPromptQueue *self, gboolean all)
{
  for (guint i = self->held->len; i > 0; i--)
    {
      SkerryChatSession *session = self->held->pdata[i - 1];

      if (!all && find_next (self, skerry_chat_session_get_id (session)) != NULL)
        continue;
      skerry_agent_release_session (self->agent, session);
      g_ptr_array_remove_index (self->held, i - 1);
    }
}

/* How a turn ended while no Skerry ran shows only in its last message. */
static void
hold_session (SkerryPromptQueue *self, const char *id)
{
  SkerryChatSession *session = skerry_chat_state_find_session (skerry_agent_get_state (self->agent), id);

  if (session == NULL || g_ptr_array_find (self->held, session, NULL))
    return;
  g_ptr_array_add (self->held, g_object_ref (session));
  skerry_agent_hold_session (self->agent, session);
}

/* It goes to a new session if the user sends it after all. */
static void
pause_if_orphaned (SkerryPromptQueue *self, SkerryQueuedPrompt *queued)
{
  if (queued->session_id == NULL || skerry_queued_prompt_is_on_its_way (queued) ||
      skerry_chat_state_find_session (skerry_agent_get_state (self->agent), queued->session_id) != NULL)
    return;
  g_clear_pointer (&queued->session_id, g_free);
  skerry_queued_prompt_pause (queued, _ ("Not sent, since its session is gone"));
  commit (self);
}

static void
advance (SkerryPromptQueue *self)
{
  if (self->agent == NULL || !skerry_agent_get_ready (self->agent))
    return;
  for (guint i = 0; i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *queued = self->prompts->pdata[i];

      pause_if_orphaned (self, queued);
      if (queued->state != SKERRY_QUEUED_WAITING || queued->editing || find_next (self, queued->session_id) != queued)
        continue;
      if (queued->follows)
        hold_session (self, queued->session_id);
      advance_prompt (self, queued);
    }
  release_sessions (self, FALSE);
}

static void
advance_cb (gpointer data)
{
  SkerryPromptQueue *self = data;

  self->advance_source = 0;
  advance (self);
}

/* Not at once, so that whoever waits for the turn that has just ended hears of it before the next begins. */
static void
queue_advance (SkerryPromptQueue *self)
{
  if (self->advance_source == 0 && self->agent != NULL && self->prompts->len + self->held->len > 0)
    self->advance_source = skerry_call_soon (advance_cb, self);
}

void
skerry_prompt_queue_set_agent (SkerryPromptQueue *self, SkerryAgent *agent)
{
  if (self->agent == agent)
    return;
  if (self->agent != NULL)
    {
      release_sessions (self, TRUE);
      g_signal_handlers_disconnect_by_data (self->agent, self);
      g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
    }
  g_set_object (&self->agent, agent);
  if (agent == NULL)
    return;
  g_signal_connect_swapped (agent, "sending", G_CALLBACK (leaving_cb), self);
  g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (queue_advance), self);
  g_signal_connect_swapped (skerry_agent_get_state (agent), "changed", G_CALLBACK (queue_advance), self);
  queue_advance (self);
}

void
skerry_prompt_queue_pause (SkerryPromptQueue *self, const char *problem)
{
  for (guint i = 0; i < self->prompts->len; i++)
    pause_session (self, ((SkerryQueuedPrompt *) self->prompts->pdata[i])->session_id, problem);
}

GPtrArray *
skerry_prompt_queue_get_prompts (SkerryPromptQueue *self)
{
  return self->prompts;
}

SkerryQueuedPrompt *
skerry_prompt_queue_find (SkerryPromptQueue *self, const char *id)
{
  for (guint i = 0; i < self->prompts->len; i++)
    if (g_strcmp0 (((SkerryQueuedPrompt *) self->prompts->pdata[i])->id, id) == 0)
      return self->prompts->pdata[i];
  return NULL;
}

static gboolean
check_room (SkerryPromptQueue *self, guint more_prompts, gsize size, GError **error)
{
  g_autofree char *limit = g_format_size (SKERRY_QUEUE_MAX_SIZE);

  for (guint i = 0; i < self->prompts->len; i++)
    size += skerry_queued_prompt_get_size (self->prompts->pdata[i]);
  return (self->prompts->len + more_prompts <= SKERRY_QUEUE_MAX_PROMPTS && size <= SKERRY_QUEUE_MAX_SIZE) ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A sandbox’s queue holds %d messages and %s at most"),
                      SKERRY_QUEUE_MAX_PROMPTS, limit);
}

static void
want (SkerryPromptQueue *self)
{
  g_signal_emit (self, signals[WANTED], 0);
  advance (self);
  commit (self);
}

SkerryQueuedPrompt *
skerry_prompt_queue_add (SkerryPromptQueue *self, const char *session_id, const SkerryChatPrompt *prompt,
                         const SkerryPromptChoice *choice, GError **error)
{
  g_autoptr (SkerryQueuedPrompt) queued = skerry_queued_prompt_new (session_id, prompt, choice);

  if (!check_room (self, 1, skerry_queued_prompt_get_size (queued), error))
    return NULL;
  queued->follows = find_next (self, session_id) != NULL;
  g_ptr_array_add (self->prompts, g_object_ref (queued));
  want (self);
  return g_steal_pointer (&queued);
}

static gboolean
check_unsent (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, GError **error)
{
  return (g_ptr_array_find (self->prompts, queued, NULL) && !skerry_queued_prompt_is_on_its_way (queued)) ||
         skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("That message has been sent already"));
}

void
skerry_prompt_queue_set_editing (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, gboolean editing)
{
  queued->editing = editing;
  queue_advance (self);
}

gboolean
skerry_prompt_queue_edit (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, const char *text, GError **error)
{
  if (!check_unsent (self, queued, error) ||
      !check_room (self, 0, strlen (text) - MIN (strlen (text), strlen (queued->prompt->text)), error))
    return FALSE;
  if (text[strspn (text, " \t\r\n")] == '\0' && queued->prompt->attachments->len == 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A message cannot be empty"));
  skerry_take_string ((char **) &queued->prompt->text, g_strdup (text));
  commit (self);
  return TRUE;
}

gboolean
skerry_prompt_queue_remove (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, GError **error)
{
  if (!check_unsent (self, queued, error))
    return FALSE;
  g_ptr_array_remove (self->prompts, queued);
  commit (self);
  return TRUE;
}

gboolean
skerry_prompt_queue_send_now (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, GError **error)
{
  gboolean was_paused = queued->state == SKERRY_QUEUED_PAUSED;
  guint position = 0;

  if (!check_unsent (self, queued, error))
    return FALSE;
  g_ptr_array_find (self->prompts, queued, &position);
  for (guint i = position; was_paused && i < self->prompts->len; i++)
    {
      SkerryQueuedPrompt *later = self->prompts->pdata[i];

      if (later->state != SKERRY_QUEUED_PAUSED || !is_for (later, queued->session_id))
        continue;
      later->state = SKERRY_QUEUED_WAITING;
      later->follows = later != queued;
      g_clear_pointer (&later->problem, g_free);
    }
  queued->urgent = TRUE;
  want (self);
  return TRUE;
}

static void
skerry_prompt_queue_finalize (GObject *object)
{
  SkerryPromptQueue *self = SKERRY_PROMPT_QUEUE (object);

  skerry_prompt_queue_set_agent (self, NULL);
  g_clear_handle_id (&self->advance_source, g_source_remove);
  skerry_saver_free (self->saver);
  g_ptr_array_unref (self->prompts);
  g_ptr_array_unref (self->held);
  G_OBJECT_CLASS (skerry_prompt_queue_parent_class)->finalize (object);
}

static void
skerry_prompt_queue_class_init (SkerryPromptQueueClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_prompt_queue_finalize;
  signals[CHANGED] = g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[WANTED] = g_signal_new ("wanted", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[SESSION_MADE] = g_signal_new ("session-made", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                        SKERRY_TYPE_CHAT_SESSION);
}

static void
skerry_prompt_queue_init (SkerryPromptQueue *self)
{
  self->prompts = g_ptr_array_new_with_free_func (g_object_unref);
  self->held = g_ptr_array_new_with_free_func (g_object_unref);
}

SkerryPromptQueue *
skerry_prompt_queue_new (SkerryStore *store, const char *sandbox_id)
{
  SkerryPromptQueue *self = g_object_new (SKERRY_TYPE_PROMPT_QUEUE, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_QUEUE_KIND, sandbox_id);
  JsonArray *list = skerry_json_get_array (record, "prompts");

  self->saver = skerry_saver_new (store, SKERRY_QUEUE_KIND, sandbox_id, SKERRY_RECORD_KIND, describe, self);
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      SkerryQueuedPrompt *queued = skerry_queued_prompt_from_json (skerry_json_object_at (list, i));

      if (queued != NULL)
        g_ptr_array_add (self->prompts, queued);
    }
  for (guint i = 0; i < skerry_json_length (list); i++)
    if (skerry_json_get_boolean (skerry_json_object_at (list, i), "leaving", FALSE))
      pause_session (self, skerry_json_get_string (skerry_json_object_at (list, i), "sessionId"),
                     _ ("Not sent, since the message before it was not"));
  return self;
}
