#include "config.h"

#include "agent/skerry-agent-turn.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

/* How long a turn waits for a lost link; longer than it takes to start the relay again. */
#define DISCONNECTED_TIME (15 * G_TIME_SPAN_SECOND)
#define QUEUE_KEY "skerry-agent-turns"

typedef enum
{
  TURN_QUEUED,
  TURN_SENDING,
  TURN_RUNNING,
} TurnPhase;

typedef struct
{
  SkerryChatSession *session;
  char *text;
  SkerryDeltaFunc on_delta;
  gpointer user_data;
  GSource *wake;
  TurnPhase phase;
  gboolean replaces; /* It was asked for while an earlier turn waited to go on. */
  GError *error;
  char *previous_id; /* Of the session's last message before this turn. */
  GSignalGroup *last_message;
  GString *streamed;
  gint64 disconnected_at;
  gint64 waited_after; /* When the last step before a wait began, or 0 if there was no wait. */
} Turn;

/* The tasks of @session's turns, in the order asked for. Only the first may send its prompt. */
static GQueue *
get_queue (SkerryChatSession *session)
{
  GQueue *queue = g_object_get_data (G_OBJECT (session), QUEUE_KEY);

  if (queue == NULL)
    {
      queue = g_queue_new ();
      g_object_set_data_full (G_OBJECT (session), QUEUE_KEY, queue, (GDestroyNotify) g_queue_free);
    }
  return queue;
}

static void
turn_free (gpointer data)
{
  Turn *turn = data;

  g_object_unref (turn->session);
  g_free (turn->text);
  g_source_unref (turn->wake);
  g_clear_error (&turn->error);
  g_free (turn->previous_id);
  g_object_unref (turn->last_message);
  g_string_free (turn->streamed, TRUE);
  g_free (turn);
}

/* The turn advances from the main loop rather than at once, so that a burst of events becomes one delta. */
static void
wake (GTask *task)
{
  Turn *turn = g_task_get_task_data (task);

  if (!g_source_is_destroyed (turn->wake))
    g_source_set_ready_time (turn->wake, 0);
}

static GString *
dup_reply (Turn *turn)
{
  GListModel *messages = skerry_chat_session_get_messages (turn->session);
  SkerryChatMessage *previous =
      skerry_chat_history_find (skerry_chat_session_get_history (turn->session), turn->previous_id);
  GString *reply = g_string_new (NULL);
  guint start = 0;

  if (previous != NULL && g_list_store_find (G_LIST_STORE (messages), previous, &start))
    start++;
  for (guint i = start; i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      if (!skerry_chat_message_get_from_user (message))
        skerry_chat_message_append_text (message, reply);
    }
  return reply;
}

static void
stream_reply (Turn *turn)
{
  g_autoptr (GString) reply = dup_reply (turn);
  gsize seen = turn->streamed->len;

  g_signal_group_set_target (turn->last_message,
                             skerry_chat_history_get_last_step (skerry_chat_session_get_history (turn->session)));
  if (reply->len > seen && g_str_has_prefix (reply->str, turn->streamed->str))
    {
      g_string_append (turn->streamed, reply->str + seen);
      turn->on_delta (reply->str + seen, turn->user_data);
    }
}

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Turn *turn = g_task_get_task_data (task);

  skerry_agent_finish (SKERRY_AGENT (source), result, turn->error ? NULL : &turn->error);
  turn->phase = TURN_RUNNING;
  wake (task);
}

/* A prompt that was queued before the wait began builds on the earlier turn, so it lets that go on first. */
static gboolean
may_send (GTask *task)
{
  Turn *turn = g_task_get_task_data (task);

  if (skerry_chat_session_is_unfinished (turn->session))
    return turn->replaces && !skerry_chat_session_get_busy (turn->session);
  return g_queue_peek_head (get_queue (turn->session)) == task;
}

static void
send_text (SkerryAgent *self, GTask *task)
{
  Turn *turn = g_task_get_task_data (task);
  SkerryChatMessage *last = skerry_chat_history_get_last (skerry_chat_session_get_history (turn->session));

  g_queue_remove (get_queue (turn->session), task);
  g_queue_push_head (get_queue (turn->session), task);
  turn->phase = TURN_SENDING;
  turn->previous_id = last ? g_strdup (skerry_chat_message_get_id (last)) : NULL;
  skerry_agent_send_async (self, turn->session, &(SkerryChatPrompt){ .text = turn->text }, NULL, sent_cb,
                           g_object_ref (task));
}

static void
read_outcome (Turn *turn)
{
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (turn->session);
  SkerryChatMessage *last = skerry_chat_history_get_last (skerry_chat_session_get_history (turn->session));

  if (notice != NULL && notice->detail != NULL)
    skerry_fail (&turn->error, SKERRY_ERROR_FAILED, "%s (%s)", notice->text, notice->detail);
  else if (notice != NULL)
    skerry_fail (&turn->error, SKERRY_ERROR_FAILED, "%s", notice->text);
  else if (last != NULL && skerry_chat_message_get_error (last) != NULL)
    skerry_fail (&turn->error, SKERRY_ERROR_FAILED, "%s", skerry_chat_message_get_error (last));
}

static gboolean
check_agent (SkerryAgent *self, Turn *turn)
{
  if (skerry_chat_session_get_deleted (turn->session))
    return skerry_fail (&turn->error, SKERRY_ERROR_NOT_FOUND, _ ("The session was deleted"));
  if (skerry_agent_get_problem (self) != NULL)
    return skerry_fail (&turn->error, SKERRY_ERROR_UNAVAILABLE, "%s", skerry_agent_get_problem (self));
  if (skerry_agent_get_connected (self))
    {
      turn->disconnected_at = 0;
      return TRUE;
    }

  if (turn->disconnected_at == 0)
    turn->disconnected_at = g_get_monotonic_time ();
  if (g_get_monotonic_time () >= turn->disconnected_at + DISCONNECTED_TIME)
    return skerry_fail (&turn->error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox stopped before the agent finished"));
  g_source_set_ready_time (turn->wake, turn->disconnected_at + DISCONNECTED_TIME);
  return TRUE;
}

/* A session that waits to go on takes a new prompt, whose reply is not this turn's. */
static gboolean
check_not_replaced (Turn *turn)
{
  SkerryChatHistory *history = skerry_chat_session_get_history (turn->session);
  SkerryChatMessage *step = skerry_chat_history_get_last_step (history);

  if (turn->waited_after != 0 && skerry_chat_history_has_prompt_after (history, turn->waited_after))
    return skerry_fail (&turn->error, SKERRY_ERROR_FAILED,
                        _ ("The session got another prompt while this turn was waiting to go on"));
  if (step != NULL && skerry_chat_session_get_wait (turn->session).reason != SKERRY_WAIT_NONE)
    turn->waited_after = skerry_chat_message_get_created (step);
  return TRUE;
}

/* Returns whether the turn goes on. */
static gboolean
advance (SkerryAgent *self, GTask *task)
{
  Turn *turn = g_task_get_task_data (task);

  if (turn->error != NULL || g_cancellable_is_cancelled (g_task_get_cancellable (task)) || !check_agent (self, turn))
    return FALSE;

  if (turn->phase == TURN_QUEUED)
    {
      if (skerry_agent_get_ready (self) && skerry_chat_session_get_loaded (turn->session) && may_send (task))
        send_text (self, task);
      return TRUE;
    }

  if (!check_not_replaced (turn))
    return FALSE;
  if (turn->on_delta != NULL)
    stream_reply (turn);
  if (turn->phase == TURN_SENDING || skerry_chat_session_is_unfinished (turn->session))
    return TRUE;
  read_outcome (turn);
  return FALSE;
}

static gboolean
woken_cb (GCancellable *cancellable, gpointer data)
{
  GTask *task = data;
  SkerryAgent *self = g_task_get_source_object (task);
  Turn *turn = g_task_get_task_data (task);

  if (advance (self, task))
    return G_SOURCE_CONTINUE;

  g_autoptr (GString) reply = dup_reply (turn);
  GQueue *queue = get_queue (turn->session);

  g_queue_remove (queue, task);
  if (!g_queue_is_empty (queue))
    wake (g_queue_peek_head (queue));
  skerry_agent_release_session (self, turn->session);
  if (turn->error != NULL)
    g_task_return_error (task, g_error_copy (turn->error));
  else
    g_task_return_pointer (task, g_strdup (reply->str), g_free);
  g_object_unref (task);
  return G_SOURCE_REMOVE;
}

void
skerry_agent_chat_async (SkerryAgent *self, SkerryChatSession *session, const char *text, SkerryDeltaFunc on_delta,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));
  g_return_if_fail (text != NULL);

  GTask *task = g_task_new (self, cancellable, callback, user_data);
  Turn *turn = g_new (Turn, 1);

  *turn = (Turn){
    .session = g_object_ref (session),
    .text = g_strdup (text),
    .replaces = skerry_chat_session_is_unfinished (session) && !skerry_chat_session_get_busy (session),
    .on_delta = on_delta,
    .user_data = user_data,
    .wake = g_cancellable_source_new (cancellable),
    .last_message = g_signal_group_new (SKERRY_TYPE_CHAT_MESSAGE),
    .streamed = g_string_new (NULL),
  };
  g_task_set_task_data (task, turn, turn_free);
  g_source_set_callback (turn->wake, G_SOURCE_FUNC (woken_cb), task, NULL);
  g_source_attach (turn->wake, NULL);
  g_signal_group_connect_swapped (turn->last_message, "changed", G_CALLBACK (wake), task);
  g_signal_connect_object (session, "changed", G_CALLBACK (wake), task, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_chat_session_get_messages (session), "items-changed", G_CALLBACK (wake), task,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self, "notify", G_CALLBACK (wake), task, G_CONNECT_SWAPPED);

  g_queue_push_tail (get_queue (session), task);
  skerry_agent_hold_session (self, session);
  wake (task);
}

char *
skerry_agent_chat_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
