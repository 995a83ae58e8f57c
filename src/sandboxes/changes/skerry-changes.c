#include "config.h"

#include "sandboxes/changes/skerry-changes.h"

/* If the agent turns busy within this time of a prompt, that prompt is taken to have started the turn. */
#define PROMPT_LATENCY (30 * G_USEC_PER_SEC)

struct _SkerryChanges
{
  GObject parent_instance;

  GHashTable *watches; /* SkerrySandbox to Watch */
};

G_DEFINE_FINAL_TYPE (SkerryChanges, skerry_changes, G_TYPE_OBJECT)

static guint failed_signal;

/* Follows one sandbox's agent through its turns. */
typedef struct
{
  SkerryChanges *changes;
  SkerrySandbox *sandbox;
  SkerryHistory *history; /* Made when first needed. */
  SkerryAgent *agent;
  gboolean has_run;
  gboolean in_turn;
  gboolean turn_lacks_prompt;
  gboolean turn_has_checkpoint; /* The prompt hook has taken it, for the coming or the current turn. */
  gint64 prompt_sent;           /* When Skerry last sent a prompt. */
  gint64 prompt_heard;          /* When the agent last reported one, such as from the terminal. */
} Watch;

typedef struct
{
  SkerryChanges *changes;
  SkerrySandbox *sandbox;
  GTask *task;
} WaitingPrompt;

static void
problem_changed_cb (Watch *watch)
{
  const char *problem = skerry_history_get_problem (watch->history);

  if (problem == NULL)
    return;
  g_message ("%s: %s", skerry_sandbox_get_name (watch->sandbox), problem);
  g_signal_emit (watch->changes, failed_signal, 0, watch->sandbox, problem);
}

static SkerryHistory *
get_history (Watch *watch)
{
  if (watch->history == NULL)
    {
      watch->history = skerry_history_obtain (skerry_sandbox_get_id (watch->sandbox));
      g_signal_connect_swapped (watch->history, "notify::problem", G_CALLBACK (problem_changed_cb), watch);
    }
  return watch->history;
}

/* The prompt goes out even if its checkpoint failed. The signal "failed" tells the user. */
static void
prompt_checkpoint_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  WaitingPrompt *waiting = user_data;
  Watch *watch = g_hash_table_lookup (waiting->changes->watches, waiting->sandbox);

  if (watch != NULL)
    watch->prompt_sent = g_get_monotonic_time ();
  g_task_return_boolean (waiting->task, TRUE);
  g_object_unref (waiting->task);
  g_object_unref (waiting->sandbox);
  g_object_unref (waiting->changes);
  g_free (waiting);
}

static void
before_prompt (SkerryAgent *agent, const char *prompt, GTask *task, gpointer user_data)
{
  Watch *watch = user_data;
  WaitingPrompt *waiting = g_new (WaitingPrompt, 1);

  *waiting = (WaitingPrompt){ g_object_ref (watch->changes), g_object_ref (watch->sandbox), task };
  watch->turn_lacks_prompt = FALSE;
  watch->turn_has_checkpoint = TRUE;
  watch->prompt_sent = g_get_monotonic_time ();
  skerry_history_take_async (get_history (watch), SKERRY_CHECKPOINT_PROMPT, prompt, prompt_checkpoint_cb, waiting);
}

static void
last_prompt_changed_cb (Watch *watch)
{
  if (watch->in_turn && watch->turn_lacks_prompt)
    skerry_history_name_turn_async (get_history (watch), skerry_agent_get_last_prompt (watch->agent), NULL, NULL);
  watch->turn_lacks_prompt = FALSE;
  watch->prompt_heard = watch->in_turn ? 0 : g_get_monotonic_time ();
}

static gboolean
is_recent (gint64 time)
{
  return time != 0 && g_get_monotonic_time () < time + PROMPT_LATENCY;
}

static void
begin_turn (Watch *watch)
{
  const char *prompt = is_recent (watch->prompt_heard) ? skerry_agent_get_last_prompt (watch->agent) : NULL;

  watch->in_turn = TRUE;
  watch->prompt_heard = 0;
  if (watch->turn_has_checkpoint && is_recent (watch->prompt_sent))
    return;
  watch->turn_lacks_prompt = prompt == NULL;
  skerry_history_take_async (get_history (watch), SKERRY_CHECKPOINT_PROMPT, prompt, NULL, NULL);
}

static void
follow_turn (Watch *watch)
{
  SkerryStatus status = skerry_sandbox_get_status (watch->sandbox);
  gboolean alive = watch->agent != NULL && (status == SKERRY_STATUS_RUNNING || status == SKERRY_STATUS_PAUSED ||
                                            status == SKERRY_STATUS_UNKNOWN);
  gboolean busy = alive && skerry_agent_get_busy (watch->agent);

  if (busy && !watch->in_turn)
    begin_turn (watch);
  /* An agent that is out of reach for a moment may well be working still. */
  else if (!busy && watch->in_turn && (!alive || skerry_agent_get_ready (watch->agent)))
    {
      watch->in_turn = watch->turn_has_checkpoint = FALSE;
      skerry_history_take_async (get_history (watch), SKERRY_CHECKPOINT_IDLE, NULL, NULL, NULL);
    }
}

static void
set_agent (Watch *watch, SkerryAgent *agent)
{
  if (watch->agent == agent)
    return;
  if (watch->agent != NULL)
    {
      g_signal_handlers_disconnect_by_data (watch->agent, watch);
      skerry_agent_set_prompt_hook (watch->agent, NULL, NULL);
    }

  g_set_object (&watch->agent, agent);
  if (agent != NULL)
    {
      skerry_agent_set_prompt_hook (agent, before_prompt, watch);
      g_signal_connect_swapped (agent, "notify::busy", G_CALLBACK (follow_turn), watch);
      g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (follow_turn), watch);
      g_signal_connect_swapped (agent, "notify::last-prompt", G_CALLBACK (last_prompt_changed_cb), watch);
    }
}

static void
sandbox_changed_cb (Watch *watch)
{
  if (skerry_sandbox_get_server (watch->sandbox) != NULL)
    return;
  set_agent (watch, skerry_sandbox_get_agent (watch->sandbox));
  if (watch->agent != NULL && !watch->has_run)
    {
      watch->has_run = TRUE;
      skerry_history_take_async (get_history (watch), SKERRY_CHECKPOINT_FIRST, NULL, NULL, NULL);
    }
  follow_turn (watch);
}

static void
free_watch (gpointer data)
{
  Watch *watch = data;

  set_agent (watch, NULL);
  if (watch->history != NULL)
    g_signal_handlers_disconnect_by_data (watch->history, watch);
  g_clear_object (&watch->history);
  g_signal_handlers_disconnect_by_data (watch->sandbox, watch);
  g_object_unref (watch->sandbox);
  g_free (watch);
}

static Watch *
ensure_watch (SkerryChanges *self, SkerrySandbox *sandbox)
{
  Watch *watch = g_hash_table_lookup (self->watches, sandbox);

  if (watch != NULL)
    return watch;

  watch = g_new0 (Watch, 1);
  watch->changes = self;
  watch->sandbox = g_object_ref (sandbox);
  g_hash_table_insert (self->watches, sandbox, watch);
  g_signal_connect_swapped (sandbox, "notify::agent", G_CALLBACK (sandbox_changed_cb), watch);
  g_signal_connect_swapped (sandbox, "notify::status", G_CALLBACK (sandbox_changed_cb), watch);
  return watch;
}

static void
items_changed_cb (SkerryChanges *self, guint position, guint removed, guint added, GListModel *sandboxes)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      sandbox_changed_cb (ensure_watch (self, sandbox));
    }
}

/* The deletion has removed the folder, but a checkpoint that was under way may have made it again. */
static void
deleted_cb (SkerryChanges *self, SkerrySandbox *sandbox)
{
  skerry_history_prune_async (skerry_changes_get_history (self, sandbox), NULL, NULL);
  g_hash_table_remove (self->watches, sandbox);
}

static void
skerry_changes_finalize (GObject *object)
{
  SkerryChanges *self = SKERRY_CHANGES (object);

  g_hash_table_unref (self->watches);
  G_OBJECT_CLASS (skerry_changes_parent_class)->finalize (object);
}

static void
skerry_changes_class_init (SkerryChangesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_changes_finalize;
  failed_signal = g_signal_new ("failed", SKERRY_TYPE_CHANGES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                SKERRY_TYPE_SANDBOX, G_TYPE_STRING);
}

static void
skerry_changes_init (SkerryChanges *self)
{
  self->watches = g_hash_table_new_full (NULL, NULL, NULL, free_watch);
}

SkerryChanges *
skerry_changes_new (SkerrySandboxes *sandboxes)
{
  SkerryChanges *self = g_object_new (SKERRY_TYPE_CHANGES, NULL);
  GListModel *list = G_LIST_MODEL (sandboxes);

  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (items_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (deleted_cb), self, G_CONNECT_SWAPPED);
  items_changed_cb (self, 0, 0, g_list_model_get_n_items (list), list);
  return self;
}

SkerryHistory *
skerry_changes_get_history (SkerryChanges *self, SkerrySandbox *sandbox)
{
  return get_history (ensure_watch (self, sandbox));
}
