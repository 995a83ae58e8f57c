#include "config.h"

#include "sandboxes/turns/skerry-turn-recorder.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "sandboxes/turns/skerry-turn-costs.h"
#include "sandboxes/turns/skerry-turn-messages.h"

/* What is known of one session, other than a sub-agent's, beyond its records. */
typedef struct
{
  SkerryTurnRecorder *recorder;
  SkerryChatSession *session;
  gint64 floor;         /* Messages that were created until then belong to no turn that is still to come. */
  gboolean in_turn;     /* As last seen. */
  gboolean is_sending;  /* A prompt is on its way, and has no record yet. */
  gboolean is_paused;   /* The agent has ended the open turn, which is to go on. */
  gboolean is_missed;   /* Events of the open turn may have been lost. */
  gboolean saw_ending;  /* Even so, the agent was heard as it ended the turn, so no notice was lost. */
  gboolean is_loading;  /* It holds the session, to see how that turn ended. */
  gboolean was_stopped; /* It only seems to be in a turn, since a stopped agent reports nothing. */
} Follower;

struct _SkerryTurnRecorder
{
  GObject parent_instance;

  SkerryTurnLog *log;
  SkerryAgent *agent;
  GHashTable *followers; /* By session ID. */
  SkerryTurnCosts *costs;
};

G_DEFINE_FINAL_TYPE (SkerryTurnRecorder, skerry_turn_recorder, G_TYPE_OBJECT)

static gboolean
is_ready (SkerryTurnRecorder *self)
{
  return self->agent != NULL && skerry_agent_get_ready (self->agent);
}

static SkerryTurnRecord *
find_open (Follower *follower)
{
  return skerry_turn_log_find_open (follower->recorder->log, skerry_chat_session_get_id (follower->session));
}

static SkerryTurnRecord *
begin_turn (Follower *follower)
{
  SkerryTurnLog *log = follower->recorder->log;
  const char *id = skerry_chat_session_get_id (follower->session);
  const SkerryTurnRecord *previous = skerry_turn_log_get_latest (log, id);
  gint64 floor = MAX (follower->floor, previous != NULL ? previous->last_created : 0);
  SkerryTurnRecord *record = skerry_turn_log_begin (log, id, skerry_chat_session_get_title (follower->session));

  record->first_created = record->last_created = MIN (floor, G_MAXINT64 - 1) + 1;
  follower->is_sending = follower->is_paused = FALSE;
  follower->is_missed |= !is_ready (follower->recorder);
  return record;
}

/* @notice may be NULL. */
static void
end_turn (Follower *follower, SkerryTurnRecord *record, const SkerryChatNotice *notice)
{
  gint64 now = g_get_real_time ();
  gint64 updated = skerry_chat_session_get_updated (follower->session);

  if (!follower->is_paused)
    record->ended = now;
  else if (follower->is_loading && updated > record->ended / 1000 && updated < now / 1000)
    record->ended = updated * 1000;
  record->unread = !skerry_chat_session_get_watched (follower->session);
  skerry_turn_read_words (record, follower->session);
  skerry_turn_log_end (follower->recorder->log, record,
                       skerry_turn_judge (record, follower->session, notice,
                                          follower->is_loading && !follower->saw_ending));
  follower->is_paused = follower->saw_ending = FALSE;
}

/* The position of the first message that was created at @time or later. */
static guint
find_first_from (GListModel *messages, gint64 time)
{
  guint start = g_list_model_get_n_items (messages);

  for (; start > 0; start--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, start - 1);

      if (skerry_chat_message_get_created (message) < time)
        break;
    }
  return start;
}

/* The position at which the last run of the user's messages begins, or @start if there is none from there on. What
 * comes before that run is from turns that have no record. */
static guint
skip_earlier_turns (GListModel *messages, guint start)
{
  guint found = G_MAXUINT;

  for (guint i = g_list_model_get_n_items (messages); i > start; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);

      if (skerry_chat_message_get_from_user (message))
        found = i - 1;
      else if (found != G_MAXUINT)
        break;
    }
  return found != G_MAXUINT ? found : start;
}

/* Only a step shows that a turn which waited has gone on, and has not been replaced. */
static void
note_step (Follower *follower, SkerryTurnRecord *record)
{
  g_clear_pointer (&record->reason, g_free);
  if (!follower->is_paused || follower->is_loading)
    return;
  follower->is_paused = follower->saw_ending = FALSE;
  skerry_turn_log_go_on (follower->recorder->log, record);
}

static void
read_open_turn (Follower *follower, SkerryTurnRecord *record, GListModel *messages)
{
  guint start = find_first_from (messages, record->last_created);
  gboolean has_news = FALSE;

  if (record->last_message_id == NULL)
    start = skip_earlier_turns (messages, start);
  for (guint i = start; i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      if (follower->is_paused && skerry_chat_message_get_from_user (message) &&
          !skerry_turn_record_has_prompt (record, skerry_chat_message_get_id (message)))
        {
          /* Until its text has come, a prompt looks like Skerry's note that has the turn go on. */
          if (!skerry_message_is_prompt (message))
            continue;
          /* It takes the place of the turn that waits. The session's notice is the new turn's by now. */
          if (record->prompt_ids->len > 0)
            {
              end_turn (follower, record, NULL);
              record = begin_turn (follower);
            }
        }
      if (!skerry_turn_add_message (record, message))
        continue;
      has_news = TRUE;
      if (!skerry_chat_message_get_from_user (message))
        note_step (follower, record);
    }
  if (!has_news)
    return;
  if (!follower->is_paused)
    record->ended = g_get_real_time ();
  skerry_turn_read_words (record, follower->session);
  skerry_turn_log_update (follower->recorder->log, record);
}

/* A step can be reported after its turn has ended: OpenCode 1 does so on an abort, and a stopped agent at its next
 * start. */
static void
read_between_turns (Follower *follower, GListModel *messages)
{
  SkerryChatMessage *step = skerry_chat_history_get_last_step (skerry_chat_session_get_history (follower->session));

  if (step == NULL || !is_ready (follower->recorder))
    return;
  follower->floor = MAX (follower->floor, skerry_chat_message_get_created (step));

  SkerryTurnLog *log = follower->recorder->log;
  SkerryTurnRecord *record = skerry_turn_log_get_latest (log, skerry_chat_session_get_id (follower->session));

  if (record == NULL || record->last_message_id == NULL)
    return;

  guint start = find_first_from (messages, record->last_created);

  for (guint i = start; i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);
      gboolean is_later = skerry_chat_message_get_created (message) > record->last_created;

      /* Between the turn and the first message of a page, there may be any number of others. */
      if (is_later && (skerry_chat_message_get_from_user (message) ||
                       (i == 0 && skerry_chat_session_has_older (follower->session))))
        return;
      if (is_later && skerry_turn_add_message (record, message))
        skerry_turn_log_update (log, record);
    }
}

static void
read_messages (Follower *follower)
{
  GListModel *messages = skerry_chat_session_get_messages (follower->session);
  SkerryTurnRecord *record = find_open (follower);

  if (record != NULL)
    read_open_turn (follower, record, messages);
  else
    read_between_turns (follower, messages);
}

/* A session that nobody holds keeps only its last few messages, so each is read as it comes. One that is held loses
 * none, and gets them in pages, which are whole only once the session says that it has changed. */
static void
messages_changed_cb (Follower *follower, guint position, guint removed, guint added)
{
  if (added > 0 && !skerry_chat_session_get_held (follower->session) && !(follower->is_missed && !follower->in_turn))
    read_messages (follower);
}

/* The messages are dropped just after this, and a queued prompt may follow at once. */
static void
turn_ended_cb (Follower *follower)
{
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (follower->session);

  /* The agent can refuse a prompt without beginning its turn. */
  if (follower->is_sending && notice != NULL && notice->failed && find_open (follower) == NULL)
    begin_turn (follower);
  follower->is_sending = FALSE;
  if (find_open (follower) == NULL)
    return;
  read_messages (follower);

  SkerryTurnRecord *record = find_open (follower);
  gboolean waits = skerry_chat_session_get_wait (follower->session).reason != SKERRY_WAIT_NONE;

  /* Once a notice has said how it ended, it does not matter what else was missed. */
  if (!waits && (!follower->is_missed || notice != NULL))
    {
      end_turn (follower, record, notice);
      return;
    }
  follower->saw_ending = is_ready (follower->recorder);
  if (follower->saw_ending && !follower->is_paused)
    record->ended = g_get_real_time ();
  if (notice != NULL && !notice->aborted)
    skerry_take_string (&record->reason, skerry_turn_dup_reason (notice));
  follower->is_paused = TRUE;
  skerry_turn_read_words (record, follower->session);
  skerry_turn_log_update (follower->recorder->log, record);
}

static void
note_activity (Follower *follower)
{
  gboolean in_turn = skerry_chat_session_get_in_turn (follower->session);
  gboolean has_begun = in_turn && !follower->in_turn;
  SkerryTurnRecord *record = find_open (follower);

  follower->in_turn = in_turn;
  follower->was_stopped &= in_turn;
  if (record == NULL && in_turn && !follower->was_stopped)
    begin_turn (follower);
  else if (record == NULL)
    follower->is_sending = skerry_chat_session_get_busy (follower->session) && !in_turn;
  else if (has_begun && !follower->is_paused)
    skerry_turn_log_go_on (follower->recorder->log, record);
}

static void
stop_loading (Follower *follower)
{
  if (!follower->is_loading)
    return;
  follower->is_loading = FALSE;
  skerry_agent_release_session (follower->recorder->agent, follower->session);
}

static void
follow_session (Follower *follower)
{
  SkerryTurnRecorder *self = follower->recorder;
  SkerryChatSession *session = follower->session;

  if (follower->is_missed && !follower->is_loading && is_ready (self) && find_open (follower) != NULL &&
      !skerry_chat_session_get_in_turn (session))
    {
      follower->is_loading = follower->is_paused = TRUE;
      skerry_agent_hold_session (self->agent, session);
    }
  if (follower->is_loading && !skerry_chat_session_get_loaded (session))
    return;

  note_activity (follower);
  read_messages (follower);

  SkerryTurnRecord *record = find_open (follower);
  gboolean waits = skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE;
  gboolean is_over = follower->is_loading ? !follower->in_turn && !waits
                                          : !follower->is_missed && !skerry_chat_session_is_unfinished (session);

  if (record != NULL && is_over)
    end_turn (follower, record, skerry_chat_session_get_notice (session));
  if (follower->is_loading || find_open (follower) == NULL)
    follower->is_missed = FALSE;
  stop_loading (follower);
}

static void
session_changed_cb (Follower *follower)
{
  SkerryTurnRecorder *self = follower->recorder;
  g_autoptr (SkerryChatSession) session = g_object_ref (follower->session);
  const char *id = skerry_chat_session_get_id (session);

  if (skerry_chat_session_get_deleted (session))
    {
      g_hash_table_remove (self->followers, id);
      skerry_turn_log_forget_session (self->log, id);
      return;
    }
  follow_session (follower);
  /* A session is added before its title is known. */
  if (is_ready (self))
    skerry_turn_log_set_title (self->log, id, skerry_chat_session_get_title (session));
  if (skerry_chat_session_get_watched (session))
    skerry_turn_log_mark_read (self->log, id);
}

static void
follower_free (gpointer data)
{
  Follower *follower = data;

  g_signal_handlers_disconnect_by_data (follower->session, follower);
  g_signal_handlers_disconnect_by_data (skerry_chat_session_get_messages (follower->session), follower);
  stop_loading (follower);
  g_object_unref (follower->session);
  g_free (follower);
}

static void
session_added_cb (SkerryTurnRecorder *self, SkerryChatSession *session)
{
  if (skerry_chat_session_get_parent_id (session) != NULL)
    return;

  Follower *follower = g_new (Follower, 1);

  *follower = (Follower){ .recorder = self, .session = g_object_ref (session) };
  follower->is_missed = find_open (follower) != NULL;
  g_hash_table_replace (self->followers, (char *) skerry_chat_session_get_id (session), follower);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (session_changed_cb), follower);
  g_signal_connect_swapped (session, "turn-ended", G_CALLBACK (turn_ended_cb), follower);
  g_signal_connect_swapped (skerry_chat_session_get_messages (session), "items-changed",
                            G_CALLBACK (messages_changed_cb), follower);
}

/* A turn that was dismissed from the inbox is not unread in the list of sessions either. */
static void
read_cb (SkerryTurnRecorder *self, const char *session_id)
{
  Follower *follower = g_hash_table_lookup (self->followers, session_id);

  if (follower == NULL || !skerry_chat_session_get_unread (follower->session))
    return;

  const SkerryTurnRecord *latest = skerry_turn_log_get_latest (self->log, session_id);

  if (latest != NULL && latest->outcome != SKERRY_TURN_OPEN && !latest->unread)
    skerry_chat_session_restore (follower->session, FALSE, NULL);
}

/* Ends the open turns of the sessions that the agent does not have or, with @all, every one. */
static void
end_lost_turns (SkerryTurnRecorder *self, gboolean all, SkerryTurnOutcome outcome, const char *reason)
{
  g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (self->log);

  for (guint i = 0; i < current->len; i++)
    {
      SkerryTurnRecord *record = current->pdata[i];
      Follower *follower = g_hash_table_lookup (self->followers, record->session_id);

      if (record->outcome != SKERRY_TURN_OPEN || (follower != NULL && !all))
        continue;
      record->unread = follower == NULL || !skerry_chat_session_get_watched (follower->session);
      if (follower != NULL)
        {
          if (follower->in_turn)
            record->ended = g_get_real_time ();
          skerry_turn_read_words (record, follower->session);
          follower->was_stopped = TRUE;
          follower->is_paused = follower->is_missed = follower->saw_ending = FALSE;
          stop_loading (follower);
        }
      skerry_take_string (&record->reason, g_strdup (reason));
      skerry_turn_log_end (self->log, record, outcome);
    }
}

static void
ready_changed_cb (SkerryTurnRecorder *self)
{
  g_autoptr (GPtrArray) sessions = skerry_chat_state_dup_all_sessions (skerry_agent_get_state (self->agent));

  for (guint i = 0; i < sessions->len; i++)
    {
      const char *id = skerry_chat_session_get_id (sessions->pdata[i]);
      Follower *follower = g_hash_table_lookup (self->followers, id);

      if (follower != NULL && !is_ready (self))
        follower->is_missed = find_open (follower) != NULL;
      else if (follower != NULL)
        {
          follower->was_stopped = FALSE;
          session_changed_cb (follower);
          read_cb (self, id);
        }
    }
  if (is_ready (self))
    end_lost_turns (self, FALSE, SKERRY_TURN_FAILED, _ ("The agent no longer has this session."));
}

void
skerry_turn_recorder_stop (SkerryTurnRecorder *self, gboolean asked)
{
  end_lost_turns (self, TRUE, asked ? SKERRY_TURN_ABORTED : SKERRY_TURN_FAILED,
                  asked ? _ ("You stopped the sandbox.") : _ ("The sandbox stopped before the agent had finished."));
}

static void
leave_agent (SkerryTurnRecorder *self)
{
  if (self->agent == NULL)
    return;
  g_hash_table_remove_all (self->followers);
  g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
  g_signal_handlers_disconnect_by_data (self->agent, self);
  g_clear_object (&self->agent);
}

void
skerry_turn_recorder_set_agent (SkerryTurnRecorder *self, SkerryAgent *agent)
{
  leave_agent (self);
  self->agent = g_object_ref (agent);
  g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (ready_changed_cb), self);
  g_signal_connect_swapped (skerry_agent_get_state (agent), "session-added", G_CALLBACK (session_added_cb), self);
  skerry_turn_costs_set_agent (self->costs, agent);
}

static void
skerry_turn_recorder_finalize (GObject *object)
{
  SkerryTurnRecorder *self = SKERRY_TURN_RECORDER (object);

  g_object_unref (self->costs);
  leave_agent (self);
  g_hash_table_unref (self->followers);
  g_object_unref (self->log);
  G_OBJECT_CLASS (skerry_turn_recorder_parent_class)->finalize (object);
}

static void
skerry_turn_recorder_class_init (SkerryTurnRecorderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_turn_recorder_finalize;
}

static void
skerry_turn_recorder_init (SkerryTurnRecorder *self)
{
  self->followers = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, follower_free);
}

SkerryTurnRecorder *
skerry_turn_recorder_new (SkerryTurnLog *log, SkerryBudget *budget)
{
  SkerryTurnRecorder *self = g_object_new (SKERRY_TYPE_TURN_RECORDER, NULL);

  self->log = g_object_ref (log);
  self->costs = skerry_turn_costs_new (log, budget);
  g_signal_connect_object (log, "read", G_CALLBACK (read_cb), self, G_CONNECT_SWAPPED);
  return self;
}
