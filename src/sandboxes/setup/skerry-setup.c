#include "config.h"

#include "sandboxes/setup/skerry-setup.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "sandboxes/setup/skerry-start-command.h"
#include "store/skerry-saver.h"
#include "workspace/sync/skerry-dependencies.h"

#define SETUP SKERRY_SCRIPT_SETUP
#define CHECK SKERRY_SCRIPT_CHECK
#define SETUP_KEY "skerry-setup"

/* A rebase or a package manager changes lockfiles several times in a row. */
#define QUIET_MS 2000
/* A set-up that takes the link down with it would otherwise run for ever. */
#define MAX_INTERRUPTIONS 3

typedef struct
{
  GTask *task;
  SkerryScriptKind kind;
  gboolean is_prompt;
  GSource *cancellation;
} Waiter;

typedef enum
{
  RETRY_NONE,
  RETRY_AWAITS_TURN,
  RETRY_AWAITS_END,
} Retry;

struct _SkerrySetup
{
  GObject parent_instance;

  SkerrySandbox *sandbox; /* Weak. */
  SkerryScript *scripts[SKERRY_N_SCRIPTS];
  gboolean is_asked[SKERRY_N_SCRIPTS];
  Retry retries[SKERRY_N_SCRIPTS];
  SkerrySaver *saver;
  GPtrArray *waiters;
  GSignalGroup *link_signals;
  GSignalGroup *agent_signals;
  GSignalGroup *chat_signals;
  guint review_id;
  guint quiet_id;

  /* What the last set-up was for. It may change a lockfile itself, and the user may undo that, so the dependencies
   * count as installed both as they were before it and as it left them. */
  char *recipe;
  char *before;
  char *after;

  SkerryDependencies dependencies;
  gboolean must_look;
  gboolean is_looking;
  gboolean must_note_after; /* Set-up has begun, and its own changes are yet to be looked at. */
  gint64 n_entered_before;  /* Or -1 if it was stopped before it began. */

  guint n_interruptions;
  gboolean has_told_agent;
  gboolean has_launched; /* The start command, over this connection. */
};

G_DEFINE_FINAL_TYPE (SkerrySetup, skerry_setup, G_TYPE_OBJECT)

static guint changed_signal;
static const char *const members[] = { "setup", "check" };

static void review_soon (SkerrySetup *self);

static SkerryScriptState
get_last_state (SkerrySetup *self, SkerryScriptKind kind)
{
  return skerry_script_get_run (self->scripts[kind])->state;
}

static gboolean
is_running (SkerrySetup *self, SkerryScriptKind kind)
{
  return get_last_state (self, kind) == SKERRY_SCRIPT_RUNNING;
}

const char *
skerry_setup_get_command (SkerrySetup *self, SkerryScriptKind kind)
{
  const SkerryEnvironment *environment = skerry_sandbox_get_spec (self->sandbox)->environment;

  return kind == SETUP ? environment->setup : environment->check;
}

static gboolean
has_command (SkerrySetup *self, SkerryScriptKind kind)
{
  return *skerry_setup_get_command (self, kind) != '\0';
}

/* The image's name follows from the runtimes, their versions and the packages. */
static char *
dup_recipe (SkerrySetup *self)
{
  g_autofree char *text =
      g_strjoin ("\n", skerry_sandbox_get_image (self->sandbox), skerry_sandbox_get_project (self->sandbox),
                 skerry_setup_get_command (self, SETUP), NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

static JsonObject *
describe (gpointer user_data)
{
  SkerrySetup *self = user_data;

  if (get_last_state (self, SETUP) == SKERRY_SCRIPT_NONE && get_last_state (self, CHECK) == SKERRY_SCRIPT_NONE)
    return NULL;

  JsonObject *record =
      skerry_json_new ("recipe", skerry_json_string (self->recipe), "before", skerry_json_string (self->before),
                       "after", skerry_json_string (self->after), NULL);

  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    json_object_set_object_member (record, members[kind], skerry_script_to_json (self->scripts[kind]));
  return record;
}

static void
look_in_thread (GTask *task, gpointer workspace, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  /* Where nothing flows, the copy is as the baseline says. */
  skerry_workspace_barrier (workspace, SKERRY_BARRIER_AFTER, NULL, NULL, NULL);

  SkerryJournal *journal = skerry_workspace_lock_journal (workspace, &error);

  if (journal == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  SkerryDependencies found = skerry_dependencies_read (journal);

  skerry_workspace_unlock_journal (workspace);
  g_task_return_pointer (task, g_memdup2 (&found, sizeof found), g_free);
}

/* A lockfile that came from the project during the run may have come too late for it, so then it is not noted. */
static void
note_after (SkerrySetup *self)
{
  self->must_note_after = FALSE;
  if (self->n_entered_before < 0 || self->dependencies.n_entered == self->n_entered_before)
    skerry_take_string (&self->after, g_strdup (self->dependencies.fingerprint));
  skerry_saver_queue (self->saver, SKERRY_SAVE_NOW);
}

static void
looked_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySetup) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree SkerryDependencies *found = g_task_propagate_pointer (G_TASK (result), &error);

  self->is_looking = FALSE;
  if (found != NULL)
    self->dependencies = *found;
  else
    g_debug ("Could not look at the lockfiles: %s", error->message);
  if (self->must_note_after)
    note_after (self);
  review_soon (self);
}

static void
look (SkerrySetup *self)
{
  g_autoptr (GTask) task =
      g_task_new (skerry_sandbox_get_workspace (self->sandbox), NULL, looked_cb, g_object_ref (self));

  g_clear_handle_id (&self->quiet_id, g_source_remove);
  self->must_look = FALSE;
  self->is_looking = TRUE;
  skerry_task_run_long_in_thread (task, look_in_thread);
}

static gboolean
is_edited (SkerrySetup *self)
{
  g_autofree char *recipe = dup_recipe (self);

  return g_strcmp0 (recipe, self->recipe) != 0;
}

static gboolean
is_due (SkerrySetup *self)
{
  if (!has_command (self, SETUP))
    return FALSE;

  const char *now = self->dependencies.fingerprint;

  return self->is_asked[SETUP] || get_last_state (self, SETUP) == SKERRY_SCRIPT_NONE ||
         get_last_state (self, SETUP) == SKERRY_SCRIPT_INTERRUPTED || is_edited (self) ||
         (*now != '\0' && g_strcmp0 (now, self->before) != 0 && g_strcmp0 (now, self->after) != 0);
}

/* A session is busy from when its prompt is sent, which is before the agent is. Those that wait here do not count. */
static gboolean
has_prompt_on_its_way (SkerrySetup *self, SkerryAgent *agent)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (agent));
  int count = 0;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      count += skerry_chat_session_get_busy (session);
    }
  for (guint i = 0; i < self->waiters->len; i++)
    count -= ((Waiter *) self->waiters->pdata[i])->is_prompt;
  return count > 0;
}

static gboolean
may_set_up (SkerrySetup *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);

  if (is_running (self, CHECK))
    return FALSE;
  if (self->is_asked[SETUP])
    return TRUE;
  /* A new sandbox need not wait for its agent to start, and no sandbox for one that cannot. */
  if (!skerry_agent_get_ready (agent))
    return get_last_state (self, SETUP) == SKERRY_SCRIPT_NONE || skerry_agent_get_problem (agent) != NULL;
  return skerry_sandbox_is_idle (self->sandbox) && !has_prompt_on_its_way (self, agent);
}

static void
note_before (SkerrySetup *self)
{
  skerry_take_string (&self->recipe, dup_recipe (self));
  skerry_take_string (&self->before, g_strdup (self->dependencies.fingerprint));
  g_clear_pointer (&self->after, g_free);
}

static void
start (SkerrySetup *self, SkerryScriptKind kind)
{
  self->is_asked[kind] = FALSE;
  if (kind == SETUP)
    {
      note_before (self);
      self->n_entered_before = self->dependencies.n_entered;
      self->must_look = self->must_note_after = TRUE;
      self->has_told_agent = FALSE;
    }
  skerry_script_start (self->scripts[kind], self->sandbox, skerry_setup_get_command (self, kind));
}

/* A prompt from the terminal or through the proxy cannot be held back. */
static void
tell_working_agent (SkerrySetup *self)
{
  if (self->has_told_agent || !skerry_agent_get_busy (skerry_sandbox_get_agent (self->sandbox)))
    return;
  self->has_told_agent = TRUE;
  skerry_sandbox_tell_agent (self->sandbox, NULL,
                             "Skerry was running the project's set-up command as you worked. If a dependency is "
                             "missing, see whether that command still runs before you install anything.");
}

static void
launch_start_command (SkerrySetup *self)
{
  const char *command = skerry_sandbox_get_spec (self->sandbox)->environment->start;
  SkerryScriptState state = skerry_script_get_state (self->scripts[SETUP]);

  if (self->has_launched || *command == '\0' || (state != SKERRY_SCRIPT_NONE && state != SKERRY_SCRIPT_PASSED))
    return;
  self->has_launched = TRUE;
  skerry_start_command_launch (self->sandbox, command);
}

static void
follow_turn (SkerrySetup *self)
{
  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    if (self->retries[kind] == RETRY_AWAITS_TURN && skerry_agent_get_busy (skerry_sandbox_get_agent (self->sandbox)))
      self->retries[kind] = RETRY_AWAITS_END;
    else if (self->retries[kind] == RETRY_AWAITS_END && skerry_sandbox_is_idle (self->sandbox))
      {
        self->retries[kind] = RETRY_NONE;
        skerry_setup_run (self, kind, NULL);
      }
}

/* Starts what can start. Returns whether set-up is under way, or may be in a moment. */
static gboolean
advance (SkerrySetup *self)
{
  follow_turn (self);
  if (!is_running (self, SETUP) && !self->is_looking && self->must_look && has_command (self, SETUP))
    look (self);
  if (self->is_looking)
    return TRUE;
  if (!is_running (self, SETUP) && is_due (self) && may_set_up (self) && self->quiet_id == 0)
    start (self, SETUP);
  if (is_running (self, SETUP))
    {
      /* The command may have been edited because it hangs. */
      if (is_edited (self))
        skerry_script_stop (self->scripts[SETUP]);
      tell_working_agent (self);
      return TRUE;
    }

  skerry_script_set_waiting (self->scripts[SETUP], is_due (self));
  /* Whether the agent works is known in a moment. */
  if (is_due (self) && !is_running (self, CHECK) && !skerry_agent_get_ready (skerry_sandbox_get_agent (self->sandbox)))
    return TRUE;
  launch_start_command (self);
  if (self->is_asked[CHECK] && !is_running (self, CHECK))
    start (self, CHECK);
  return FALSE;
}

static void
waiter_free (gpointer data)
{
  Waiter *waiter = data;

  g_source_destroy (waiter->cancellation);
  g_source_unref (waiter->cancellation);
  g_task_return_boolean (waiter->task, TRUE);
  g_object_unref (waiter->task);
  g_free (waiter);
}

static gboolean
must_wait (SkerrySetup *self, const Waiter *waiter, gboolean is_setting_up)
{
  SkerryScriptState state = skerry_script_get_state (self->scripts[waiter->kind]);

  if (g_cancellable_is_cancelled (g_task_get_cancellable (waiter->task)))
    return FALSE;
  return (waiter->kind == SETUP && is_setting_up) || state == SKERRY_SCRIPT_RUNNING ||
         (state == SKERRY_SCRIPT_WAITING && !waiter->is_prompt);
}

static void
review_cb (gpointer user_data)
{
  g_autoptr (SkerrySetup) self = g_object_ref (user_data);
  g_autoptr (GPtrArray) released = g_ptr_array_new_with_free_func (waiter_free);

  self->review_id = 0;
  if (self->sandbox == NULL)
    {
      g_ptr_array_set_size (self->waiters, 0);
      return;
    }

  gboolean is_up = skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING ||
                   skerry_sandbox_get_operation (self->sandbox) != SKERRY_OPERATION_NONE;
  gboolean is_setting_up = is_up && has_command (self, SETUP);

  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    {
      /* Whoever asked must not take the last outcome for theirs. */
      if (self->is_asked[kind] && !is_up)
        skerry_script_set_outcome (self->scripts[kind], SKERRY_SCRIPT_INTERRUPTED, NULL);
      self->is_asked[kind] &= is_up && has_command (self, kind);
      if (!has_command (self, kind) && !is_running (self, kind))
        skerry_script_forget (self->scripts[kind]);
      if (!is_up)
        skerry_script_set_waiting (self->scripts[kind], FALSE);
    }
  if (skerry_script_can_run_in (self->sandbox))
    is_setting_up = advance (self);
  else if (is_up && !is_running (self, SETUP))
    skerry_script_set_waiting (self->scripts[SETUP], is_due (self));

  for (guint i = 0; i < self->waiters->len;)
    if (must_wait (self, self->waiters->pdata[i], is_setting_up))
      i++;
    else
      g_ptr_array_add (released, g_ptr_array_steal_index (self->waiters, i));
}

/* Later, since the sandbox may be halfway through a change. */
static void
review_soon (SkerrySetup *self)
{
  if (self->review_id == 0)
    self->review_id = skerry_call_soon (review_cb, self);
}

static void
look_soon (SkerrySetup *self)
{
  self->must_look = TRUE;
  review_soon (self);
}

static void
quiet_cb (gpointer user_data)
{
  SkerrySetup *self = user_data;

  self->quiet_id = 0;
  look_soon (self);
}

static void
dependencies_changed_cb (SkerrySetup *self)
{
  /* Somebody who waits is not kept waiting for more changes, and a look that is due anyway sees this one. */
  if (self->waiters->len > 0 || self->is_asked[SETUP] || self->is_asked[CHECK] || self->must_look || self->is_looking)
    {
      look_soon (self);
      return;
    }
  g_clear_handle_id (&self->quiet_id, g_source_remove);
  self->quiet_id = g_timeout_add_once (QUIET_MS, quiet_cb, self);
}

static void
link_changed_cb (SkerrySetup *self)
{
  self->has_launched = FALSE;
  look_soon (self);
}

static void
sandbox_changed_cb (SkerrySetup *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);

  g_signal_group_set_target (self->link_signals, skerry_sandbox_get_link (self->sandbox));
  g_signal_group_set_target (self->chat_signals, agent != NULL ? skerry_agent_get_state (agent) : NULL);
  g_signal_group_set_target (self->agent_signals, agent);
  if (skerry_sandbox_get_operation (self->sandbox) != SKERRY_OPERATION_NONE)
    self->n_interruptions = 0;
  review_soon (self);
}

static void
script_changed_cb (SkerrySetup *self, SkerryScript *script)
{
  skerry_saver_queue (self->saver, SKERRY_SAVE_NOW);
  review_soon (self);
  g_signal_emit (self, changed_signal, 0, script);
  if (script != self->scripts[SETUP] || self->sandbox == NULL)
    return;
  if (skerry_script_get_state (script) == SKERRY_SCRIPT_PASSED)
    self->n_interruptions = 0;
  else if (skerry_script_get_state (script) == SKERRY_SCRIPT_INTERRUPTED &&
           skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE &&
           ++self->n_interruptions >= MAX_INTERRUPTIONS)
    skerry_script_set_outcome (script, SKERRY_SCRIPT_FAILED,
                               _ ("The connection to the sandbox ended each time that set-up ran."));
}

static void
output_cb (SkerrySetup *self)
{
  skerry_saver_queue (self->saver, SKERRY_SAVE_LATER);
}

gboolean
skerry_setup_run (SkerrySetup *self, SkerryScriptKind kind, GError **error)
{
  const char *name = skerry_sandbox_get_name (self->sandbox);

  if (!has_command (self, kind))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        kind == SETUP ? _ ("“%s” has no set-up command. Edit the sandbox to give it one.")
                                      : _ ("“%s” has no check command. Edit the sandbox to give it one."),
                        name);
  if (skerry_sandbox_get_status (self->sandbox) != SKERRY_STATUS_RUNNING)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("“%s” is not running; start it first"), name);
  if (is_running (self, kind))
    return TRUE;

  self->is_asked[kind] = TRUE;
  self->n_interruptions = 0;
  skerry_script_set_waiting (self->scripts[kind], TRUE);
  look_soon (self);
  return TRUE;
}

void
skerry_setup_run_after_turn (SkerrySetup *self, SkerryScriptKind kind)
{
  self->retries[kind] = RETRY_AWAITS_TURN;
}

void
skerry_setup_stop (SkerrySetup *self, SkerryScriptKind kind)
{
  self->is_asked[kind] = FALSE;
  if (skerry_script_get_state (self->scripts[kind]) != SKERRY_SCRIPT_WAITING)
    {
      skerry_script_stop (self->scripts[kind]);
      return;
    }
  if (kind == SETUP)
    {
      note_before (self);
      self->n_entered_before = -1;
      self->must_look = self->must_note_after = TRUE;
    }
  skerry_script_set_outcome (self->scripts[kind], SKERRY_SCRIPT_STOPPED, NULL);
}

static gboolean
cancelled_cb (GCancellable *cancellable, gpointer self)
{
  review_soon (self);
  return G_SOURCE_REMOVE;
}

/* Takes @task. */
static void
add_waiter (SkerrySetup *self, GTask *task, SkerryScriptKind kind, gboolean is_prompt)
{
  Waiter waiter = { task, kind, is_prompt, g_cancellable_source_new (g_task_get_cancellable (task)) };

  g_source_set_callback (waiter.cancellation, G_SOURCE_FUNC (cancelled_cb), self, NULL);
  g_source_attach (waiter.cancellation, NULL);
  g_ptr_array_add (self->waiters, g_memdup2 (&waiter, sizeof waiter));
  look_soon (self);
}

void
skerry_setup_wait_async (SkerrySetup *self, SkerryScriptKind kind, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  add_waiter (self, g_task_new (self, cancellable, callback, user_data), kind, FALSE);
}

void
skerry_setup_admit_prompt_async (SkerrySetup *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  add_waiter (self, g_task_new (self, cancellable, callback, user_data), SETUP, TRUE);
}

gboolean
skerry_setup_wait_finish (SkerrySetup *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gboolean
skerry_setup_holds_prompt (SkerrySetup *self, SkerryChatSession *session)
{
  return session != NULL && skerry_chat_session_get_prompt_phase (session) == SKERRY_CHAT_PROMPT_SENDING &&
         is_running (self, SETUP);
}

SkerryScript *
skerry_setup_get_script (SkerrySetup *self, SkerryScriptKind kind)
{
  return self->scripts[kind];
}

SkerryScript *
skerry_setup_find_script (SkerrySetup *self, SkerryScriptState state)
{
  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    if (skerry_script_get_state (self->scripts[kind]) == state)
      return self->scripts[kind];
  return NULL;
}

static void
skerry_setup_finalize (GObject *object)
{
  SkerrySetup *self = SKERRY_SETUP (object);

  g_clear_handle_id (&self->review_id, g_source_remove);
  g_clear_handle_id (&self->quiet_id, g_source_remove);
  g_clear_weak_pointer (&self->sandbox);
  skerry_saver_free (self->saver);
  g_object_unref (self->link_signals);
  g_object_unref (self->agent_signals);
  g_object_unref (self->chat_signals);
  g_ptr_array_unref (self->waiters);
  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    g_object_unref (self->scripts[kind]);
  g_free (self->recipe);
  g_free (self->before);
  g_free (self->after);
  G_OBJECT_CLASS (skerry_setup_parent_class)->finalize (object);
}

static void
skerry_setup_class_init (SkerrySetupClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_setup_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                 SKERRY_TYPE_SCRIPT);
}

static GSignalGroup *
follow (SkerrySetup *self, GType type, const char *signal, void (*handler) (SkerrySetup *))
{
  GSignalGroup *group = g_signal_group_new (type);

  g_signal_group_connect_swapped (group, signal, G_CALLBACK (handler), self);
  return group;
}

static void
skerry_setup_init (SkerrySetup *self)
{
  self->waiters = g_ptr_array_new_with_free_func (waiter_free);
  self->must_look = TRUE;
  self->link_signals = follow (self, SKERRY_TYPE_LINK, "notify::connected", link_changed_cb);
  self->agent_signals = follow (self, SKERRY_TYPE_AGENT, "notify", review_soon);
  self->chat_signals = follow (self, SKERRY_TYPE_CHAT_STATE, "changed", review_soon);
}

void
skerry_setup_attach (SkerrySandbox *sandbox, SkerryStore *store)
{
  SkerrySetup *self = g_object_new (SKERRY_TYPE_SETUP, NULL);
  const char *id = skerry_sandbox_get_id (sandbox);
  g_autoptr (JsonObject) stored = skerry_store_dup (store, SKERRY_SETUP_KIND, id);

  g_set_weak_pointer (&self->sandbox, sandbox);
  self->saver = skerry_saver_new (store, SKERRY_SETUP_KIND, id, SKERRY_RECORD_KIND, describe, self);
  self->recipe = g_strdup (skerry_json_get_string (stored, "recipe"));
  self->before = g_strdup (skerry_json_get_string (stored, "before"));
  self->after = g_strdup (skerry_json_get_string (stored, "after"));
  for (SkerryScriptKind kind = 0; kind < SKERRY_N_SCRIPTS; kind++)
    {
      self->scripts[kind] = skerry_script_new (kind, skerry_json_get_object (stored, members[kind]));
      g_signal_connect_object (self->scripts[kind], "changed", G_CALLBACK (script_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->scripts[kind], "output", G_CALLBACK (output_cb), self, G_CONNECT_SWAPPED);
    }
  g_signal_connect_object (sandbox, "notify", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "holds-changed", G_CALLBACK (review_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_sandbox_get_workspace (sandbox), "dependencies-changed",
                           G_CALLBACK (dependencies_changed_cb), self, G_CONNECT_SWAPPED);
  g_object_set_data_full (G_OBJECT (sandbox), SETUP_KEY, self, g_object_unref);
}

SkerrySetup *
skerry_setup_get (SkerrySandbox *sandbox)
{
  return g_object_get_data (G_OBJECT (sandbox), SETUP_KEY);
}
