#include "sandboxes/changes/skerry-turn-watch.h"

#include "sandboxes/setup/skerry-setup.h"
#include "sandboxes/turns/skerry-turn-files.h"
#include "sandboxes/turns/skerry-undo-news.h"

/* If the agent turns busy within this time of a prompt, that prompt is taken to have started the turn. */
#define PROMPT_LATENCY_SECONDS 30

struct _SkerryTurnWatch
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  SkerryHistory *history;
  SkerryTurnFiles *files;
  SkerryUndoNews *undo_news;
  SkerryAgent *agent;
  gboolean has_run;
  gboolean has_been_idle; /* Until then, a turn may be one that an earlier Skerry began. */

  gboolean is_open;     /* The history has a turn under way. */
  GPtrArray *beginning; /* The tasks of the prompts that wait while one is begun, or NULL. */
  guint give_up_id;     /* While it is open and the agent is not yet busy. */

  gboolean in_turn;
  GHashTable *sessions; /* The IDs of those that have worked in this turn. */
  gboolean turn_lacks_prompt;
  gint64 prompt_heard; /* When the agent last reported one, such as from the terminal. */
};

typedef struct
{
  SkerryTurnWatch *watch;
  char *prompt;
  GTask *task;
} HeldPrompt;

G_DEFINE_FINAL_TYPE (SkerryTurnWatch, skerry_turn_watch, G_TYPE_OBJECT)

static void
close_turn (SkerryTurnWatch *self)
{
  g_clear_handle_id (&self->give_up_id, g_source_remove);
  g_hash_table_remove_all (self->sessions);
  if (self->is_open)
    skerry_history_end_turn_async (self->history, NULL, NULL);
  self->is_open = FALSE;
}

static gboolean
give_up_cb (gpointer user_data)
{
  SkerryTurnWatch *self = user_data;

  self->give_up_id = 0;
  close_turn (self);
  return G_SOURCE_REMOVE;
}

static void
await_agent (SkerryTurnWatch *self)
{
  g_clear_handle_id (&self->give_up_id, g_source_remove);
  if (!self->in_turn)
    self->give_up_id = g_timeout_add_seconds (PROMPT_LATENCY_SECONDS, give_up_cb, self);
}

/* Without a checkpoint or a copy that is up to date, the prompts are not sent, and their senders are told why. */
static void
begun_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryTurnWatch) self = user_data;
  g_autoptr (GPtrArray) tasks = g_steal_pointer (&self->beginning);
  g_autoptr (GError) error = NULL;
  gboolean has_begun = skerry_history_finish (self->history, result, &error);

  /* A prompt from elsewhere may have opened one meanwhile. */
  if (has_begun && self->is_open)
    skerry_history_end_turn_async (self->history, NULL, NULL);
  if (has_begun)
    {
      self->is_open = TRUE;
      await_agent (self);
    }
  for (guint i = 0; i < tasks->len; i++)
    if (has_begun)
      g_task_return_boolean (tasks->pdata[i], TRUE);
    else
      g_task_return_error (tasks->pdata[i], g_error_copy (error));
}

static void
brought_in_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_workspace_barrier_finish (SKERRY_WORKSPACE_OBJECT (workspace), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static guint
count_busy_sessions (SkerryTurnWatch *self)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (self->agent));
  guint count = 0;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      count += skerry_chat_session_get_busy (session);
    }
  return count;
}

/* Takes @task. */
static void
begin_prompt (SkerryTurnWatch *self, const char *prompt, GTask *task)
{
  SkerryWorkspace *workspace = skerry_history_get_workspace (self->history);

  skerry_turn_files_give_way (self->files);
  /* This prompt's session is the only busy one, so the prompt that opened the turn never reached the agent. */
  if (!self->in_turn && count_busy_sessions (self) <= 1)
    close_turn (self);

  if (self->beginning != NULL)
    g_ptr_array_add (self->beginning, task);
  else if (!self->is_open)
    {
      self->beginning = g_ptr_array_new_with_free_func (g_object_unref);
      g_ptr_array_add (self->beginning, task);
      skerry_history_begin_turn_async (self->history, prompt, NULL, NULL, begun_cb, g_object_ref (self));
    }
  else if (skerry_workspace_is_attached (workspace))
    skerry_workspace_barrier_async (workspace, SKERRY_BARRIER_BEFORE, NULL, NULL, brought_in_cb, task);
  else
    {
      g_task_return_boolean (task, TRUE);
      g_object_unref (task);
    }
}

static void
admitted_cb (GObject *setup, GAsyncResult *result, gpointer user_data)
{
  g_autofree HeldPrompt *held = user_data;
  g_autoptr (SkerryTurnWatch) self = held->watch;
  g_autofree char *prompt = held->prompt;
  g_autoptr (GTask) task = held->task;
  GError *error = NULL;

  if (skerry_setup_wait_finish (SKERRY_SETUP (setup), result, &error))
    begin_prompt (self, prompt, g_steal_pointer (&task));
  else
    g_task_return_error (task, error);
}

/* An agent that began during set-up would find dependencies missing, and install them a second time. */
static void
before_prompt (SkerryAgent *agent, const char *prompt, GTask *task, gpointer user_data)
{
  SkerryTurnWatch *self = user_data;
  SkerrySetup *setup = skerry_setup_get (self->sandbox);

  if (*skerry_setup_get_command (setup, SKERRY_SCRIPT_SETUP) == '\0')
    {
      begin_prompt (self, prompt, task);
      return;
    }

  HeldPrompt held = { g_object_ref (self), g_strdup (prompt), task };

  skerry_setup_admit_prompt_async (setup, g_task_get_cancellable (task), admitted_cb, g_memdup2 (&held, sizeof held));
}

static void
last_prompt_changed_cb (SkerryTurnWatch *self)
{
  if (self->in_turn && self->turn_lacks_prompt)
    skerry_history_name_turn_async (self->history, skerry_agent_get_last_prompt (self->agent), NULL, NULL);
  self->turn_lacks_prompt = FALSE;
  self->prompt_heard = self->in_turn ? 0 : g_get_monotonic_time ();
}

/* Each session after the first is one more turn, which overlaps the one under way. */
static void
count_sessions (SkerryTurnWatch *self)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (self->agent));

  for (guint i = 0; self->in_turn && i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (!skerry_chat_session_get_in_turn (session) ||
          !g_hash_table_add (self->sessions, g_strdup (skerry_chat_session_get_id (session))) ||
          g_hash_table_size (self->sessions) == 1)
        continue;
      skerry_history_join_turn_async (self->history, NULL, NULL, NULL);
      skerry_history_end_turn_async (self->history, NULL, NULL);
    }
}

static void
enter_turn (SkerryTurnWatch *self)
{
  gboolean is_known = self->prompt_heard != 0 &&
                      g_get_monotonic_time () < self->prompt_heard + (gint64) PROMPT_LATENCY_SECONDS * G_USEC_PER_SEC;

  g_clear_handle_id (&self->give_up_id, g_source_remove);
  self->in_turn = TRUE;
  skerry_turn_files_give_way (self->files);
  self->prompt_heard = 0;
  self->turn_lacks_prompt = !self->is_open && !is_known;

  const char *prompt = is_known ? skerry_agent_get_last_prompt (self->agent) : NULL;

  if (!self->is_open && self->has_been_idle)
    skerry_history_join_turn_async (self->history, prompt, NULL, NULL);
  else if (!self->is_open)
    skerry_history_resume_turn_async (self->history, prompt, NULL, NULL);
  self->is_open = TRUE;
  count_sessions (self);
}

static void
follow_turn (SkerryTurnWatch *self)
{
  SkerryStatus status = skerry_sandbox_get_status (self->sandbox);
  gboolean alive = self->agent != NULL && (status == SKERRY_STATUS_RUNNING || status == SKERRY_STATUS_PAUSED ||
                                           status == SKERRY_STATUS_UNKNOWN);
  gboolean busy = alive && skerry_agent_get_busy (self->agent);

  self->has_been_idle |= !busy && alive && skerry_agent_get_ready (self->agent);
  if (busy && !self->in_turn)
    enter_turn (self);
  /* An agent that is out of reach for a moment may well be working still. */
  else if (!busy && self->in_turn && (!alive || skerry_agent_get_ready (self->agent)))
    {
      self->in_turn = FALSE;
      close_turn (self);
    }
}

static void
set_agent (SkerryTurnWatch *self, SkerryAgent *agent)
{
  if (self->agent == agent)
    return;
  if (self->agent != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->agent, self);
      g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
      skerry_agent_set_prompt_hook (self->agent, NULL, NULL);
    }

  g_set_object (&self->agent, agent);
  if (agent != NULL)
    {
      skerry_agent_set_prompt_hook (agent, before_prompt, self);
      g_signal_connect_swapped (agent, "notify::busy", G_CALLBACK (follow_turn), self);
      g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (follow_turn), self);
      g_signal_connect_swapped (agent, "notify::last-prompt", G_CALLBACK (last_prompt_changed_cb), self);
      g_signal_connect_swapped (skerry_agent_get_state (agent), "changed", G_CALLBACK (count_sessions), self);
    }
}

static void
sandbox_changed_cb (SkerryTurnWatch *self)
{
  set_agent (self, skerry_sandbox_get_agent (self->sandbox));
  if (self->agent != NULL && !self->has_run)
    {
      self->has_run = TRUE;
      skerry_history_take_async (self->history, SKERRY_CHECKPOINT_FIRST, NULL, NULL, NULL);
    }
  follow_turn (self);
}

static void
skerry_turn_watch_finalize (GObject *object)
{
  SkerryTurnWatch *self = SKERRY_TURN_WATCH (object);

  set_agent (self, NULL);
  g_clear_handle_id (&self->give_up_id, g_source_remove);
  g_hash_table_unref (self->sessions);
  g_object_unref (self->undo_news);
  g_object_unref (self->files);
  g_object_unref (self->history);
  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_turn_watch_parent_class)->finalize (object);
}

static void
skerry_turn_watch_class_init (SkerryTurnWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_turn_watch_finalize;
}

static void
skerry_turn_watch_init (SkerryTurnWatch *self)
{
  self->sessions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryTurnWatch *
skerry_turn_watch_new (SkerrySandbox *sandbox, SkerryHistory *history)
{
  SkerryTurnWatch *self = g_object_new (SKERRY_TYPE_TURN_WATCH, NULL);

  self->sandbox = g_object_ref (sandbox);
  self->history = g_object_ref (history);
  self->files = skerry_turn_files_new (skerry_sandbox_get_turn_log (sandbox), history);
  self->undo_news = skerry_undo_news_new (sandbox, history);
  g_signal_connect_object (sandbox, "notify::agent", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "notify::status", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
  sandbox_changed_cb (self);
  return self;
}

SkerryHistory *
skerry_turn_watch_get_history (SkerryTurnWatch *self)
{
  return self->history;
}
