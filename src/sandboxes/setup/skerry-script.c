#include "config.h"

#include "sandboxes/setup/skerry-script.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "workspace/history/skerry-history.h"

#define OUTPUT_MS 100
/* The relay kills a second after it is told to. It is untrusted, so Stop does not wait for it without end. */
#define KILL_SECONDS 5
#define PROMPT_LOG_SIZE ((gsize) 8 * 1024)

struct _SkerryScript
{
  GObject parent_instance;

  SkerryScriptKind kind;
  SkerryScriptRun run;
  gboolean is_waiting;
  guint output_id;

  /* While it runs. */
  SkerrySandbox *sandbox;
  SkerryHistory *history;
  GStrv argv;
  SkerrySecrets *secrets;
  GCancellable *stopped;
  SkerryProcess *process;
  GCancellable *reading;
  guint kill_id;
  SkerryScriptState outcome;
};

G_DEFINE_FINAL_TYPE (SkerryScript, skerry_script, G_TYPE_OBJECT)

static guint changed_signal;
static guint output_signal;

static const struct
{
  const char *name;
  const char *labels[SKERRY_N_SCRIPTS];
} states[] = {
  [SKERRY_SCRIPT_NONE] = { "none", { N_ ("Set-up has not run"), N_ ("The check has not run") } },
  [SKERRY_SCRIPT_WAITING] = { "waiting", { N_ ("Set-up is due"), N_ ("Check waits for set-up") } },
  [SKERRY_SCRIPT_RUNNING] = { "running", { N_ ("Setting up"), N_ ("Checking") } },
  [SKERRY_SCRIPT_PASSED] = { "passed", { N_ ("Set-up finished"), N_ ("Check passed") } },
  [SKERRY_SCRIPT_FAILED] = { "failed", { N_ ("Set-up failed"), N_ ("Check failed") } },
  [SKERRY_SCRIPT_STOPPED] = { "stopped", { N_ ("Set-up stopped"), N_ ("Check stopped") } },
  [SKERRY_SCRIPT_INTERRUPTED] = { "interrupted", { N_ ("Set-up was cut off"), N_ ("Check was cut off") } },
};

const char *
skerry_script_state_to_string (SkerryScriptState state)
{
  return states[state].name;
}

const char *
skerry_script_state_get_label (SkerryScriptState state, SkerryScriptKind kind)
{
  return _ (states[state].labels[kind]);
}

static void
run_clear (SkerryScriptRun *run)
{
  g_free (run->command);
  g_free (run->problem);
  g_clear_pointer (&run->refused_hosts, g_ptr_array_unref);
  g_clear_pointer (&run->log, skerry_script_log_free);
}

static void
run_reset (SkerryScriptRun *run)
{
  run_clear (run);
  *run = (SkerryScriptRun){
    .command = g_strdup (""),
    .exit_status = -1,
    .refused_hosts = g_ptr_array_new_null_terminated (1, g_free, TRUE),
    .log = skerry_script_log_new (NULL),
  };
}

gboolean
skerry_script_can_run_in (SkerrySandbox *sandbox)
{
  return skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_NONE && skerry_sandbox_is_attached (sandbox) &&
         skerry_link_get_connected (skerry_sandbox_get_link (sandbox));
}

static void
output_cb (gpointer user_data)
{
  SkerryScript *self = user_data;

  self->output_id = 0;
  g_signal_emit (self, output_signal, 0);
}

static void
host_judged_cb (SkerryScript *self, const char *id, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  GPtrArray *hosts = self->run.refused_hosts;
  g_autofree char *pattern = skerry_secrets_mask_text (self->secrets, skerry_host_visit_get_pattern (visit));
  gboolean is_allowed = verdict == SKERRY_VERDICT_ALLOWED || verdict == SKERRY_VERDICT_ALLOWED_ONCE;
  guint position;
  gboolean is_listed = g_ptr_array_find_with_equal_func (hosts, pattern, g_str_equal, &position);

  /* A download says nothing about the upload that was refused. */
  if (is_allowed && is_listed && skerry_host_visit_get_verdict (visit) != SKERRY_VERDICT_UPLOAD_REFUSED)
    g_ptr_array_remove_index (hosts, position);
  else if (!is_allowed && !is_listed && verdict != SKERRY_VERDICT_UNREACHABLE && hosts->len < SKERRY_GUARD_MAX_ASKS)
    g_ptr_array_add (hosts, g_steal_pointer (&pattern));
}

static void
finish (SkerryScript *self)
{
  g_autoptr (SkerrySandbox) sandbox = g_steal_pointer (&self->sandbox);

  g_signal_handlers_disconnect_by_data (skerry_sandbox_get_guard (sandbox), self);
  g_clear_handle_id (&self->output_id, g_source_remove);
  g_clear_object (&self->history);
  g_clear_object (&self->stopped);
  g_clear_pointer (&self->argv, g_strfreev);
  g_clear_pointer (&self->secrets, skerry_secrets_unref);
  g_signal_emit (self, output_signal, 0);

  self->run.state = self->outcome;
  self->run.ended = g_get_real_time ();
  g_debug ("%s: %s", skerry_sandbox_get_id (sandbox), states[self->outcome].labels[self->kind]);
  skerry_sandbox_release (sandbox);
  g_signal_emit (self, changed_signal, 0);
}

/* For a run that has no exit status. @error is NULL if its link ended. */
static void
blame (SkerryScript *self, const GError *error)
{
  if (g_cancellable_is_cancelled (self->stopped))
    self->outcome = SKERRY_SCRIPT_STOPPED;
  else if (error == NULL || !skerry_script_can_run_in (self->sandbox))
    self->outcome = SKERRY_SCRIPT_INTERRUPTED;
  else
    {
      self->outcome = SKERRY_SCRIPT_FAILED;
      self->run.problem = g_strdup (error->message);
    }
}

static void
turn_ended_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryScript) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_history_finish (self->history, result, &error) && self->run.exit_status >= 0)
    self->run.problem = g_strdup (error->message);
  finish (self);
}

static void
end_turn (SkerryScript *self)
{
  g_clear_handle_id (&self->kill_id, g_source_remove);
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  g_clear_object (&self->process);
  skerry_script_log_feed (self->run.log, "", 0, TRUE);
  skerry_history_end_command_async (self->history, turn_ended_cb, g_object_ref (self));
}

static void
exited_cb (GObject *process, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryScript) self = user_data;
  int status = skerry_process_wait_finish (SKERRY_PROCESS (process), result, NULL);

  if (SKERRY_PROCESS (process) != self->process)
    return;
  /* An edit that replaces the container kills the command, and the link may live just long enough to report that. */
  if (status < 0 || g_cancellable_is_cancelled (self->stopped) ||
      (status > 128 && !skerry_script_can_run_in (self->sandbox)))
    blame (self, NULL);
  else
    {
      self->run.exit_status = status;
      self->outcome = status == 0 ? SKERRY_SCRIPT_PASSED : SKERRY_SCRIPT_FAILED;
    }
  end_turn (self);
}

static void read_more (SkerryScript *self);

static void
read_cb (GObject *stream, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryScript) self = user_data;
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (stream), result, NULL);

  if (self->process == NULL || G_INPUT_STREAM (stream) != skerry_process_get_stdout (self->process))
    return;
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    {
      skerry_process_wait_async (self->process, exited_cb, g_object_ref (self));
      return;
    }
  skerry_script_log_feed (self->run.log, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), FALSE);
  if (self->output_id == 0)
    self->output_id = g_timeout_add_once (OUTPUT_MS, output_cb, self);
  read_more (self);
}

/* A command that prints without pause must not keep the window from drawing. */
static void
read_more (SkerryScript *self)
{
  g_input_stream_read_bytes_async (skerry_process_get_stdout (self->process), (gsize) 16 * 1024,
                                   SKERRY_PRIORITY_BESIDE_DRAWING, self->reading, read_cb, g_object_ref (self));
}

static void
turn_begun_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryScript) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_history_finish (self->history, result, &error))
    {
      blame (self, error);
      finish (self);
      return;
    }
  if (!g_cancellable_is_cancelled (self->stopped) && skerry_script_can_run_in (self->sandbox))
    self->process = skerry_link_run (skerry_sandbox_get_link (self->sandbox), (const char *const *) self->argv,
                                     SKERRY_PROCESS_MERGE_STDERR, &error);
  if (self->process == NULL)
    {
      blame (self, error);
      end_turn (self);
      return;
    }
  self->reading = g_cancellable_new ();
  skerry_process_close_stdin (self->process);
  read_more (self);
}

static void
secrets_found_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryScript) self = user_data;
  g_autoptr (GError) error = NULL;

  self->secrets = skerry_sandbox_lookup_secrets_finish (self->sandbox, result, &error);
  if (self->secrets == NULL)
    {
      blame (self, error);
      finish (self);
      return;
    }

  const char *command = self->argv[g_strv_length (self->argv) - 1];
  g_autofree char *masked = skerry_secrets_mask_text (self->secrets, command);

  skerry_take_string (&self->run.command, g_utf8_make_valid (masked, -1));
  skerry_script_log_free (self->run.log);
  self->run.log = skerry_script_log_new (self->secrets);
  g_signal_connect_swapped (skerry_sandbox_get_guard (self->sandbox), "judged", G_CALLBACK (host_judged_cb), self);
  skerry_history_begin_command_async (self->history, self->run.command, self->stopped, turn_begun_cb,
                                      g_object_ref (self));
}

/* People write for bash, as in `source .venv/bin/activate`, and expect a line that fails to end the script. Without CI,
 * test runners watch for changes and package managers ask questions. A variable of the sandbox's takes its place. */
static GStrv
dup_argv (SkerrySandbox *sandbox, const char *command)
{
  g_auto (GStrv) wrapped =
      skerry_sandbox_wrap_command (sandbox, (const char *[]){ "/bin/bash", "-e", "-c", command, NULL });
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();

  g_strv_builder_add_many (argv, "/usr/bin/env", "CI=true", NULL);
  g_strv_builder_addv (argv, (const char **) wrapped);
  return g_strv_builder_end (argv);
}

void
skerry_script_start (SkerryScript *self, SkerrySandbox *sandbox, const char *command)
{
  g_return_if_fail (self->sandbox == NULL);

  run_reset (&self->run);
  self->run.state = SKERRY_SCRIPT_RUNNING;
  self->run.started = g_get_real_time ();
  self->is_waiting = FALSE;
  self->sandbox = g_object_ref (sandbox);
  self->history = skerry_history_obtain (skerry_sandbox_get_id (sandbox));
  self->argv = dup_argv (sandbox, command);
  self->stopped = g_cancellable_new ();
  skerry_sandbox_hold (sandbox);
  skerry_sandbox_lookup_secrets_async (sandbox, self->stopped, secrets_found_cb, g_object_ref (self));
  g_signal_emit (self, changed_signal, 0);
}

static void
kill_overdue_cb (gpointer user_data)
{
  SkerryScript *self = user_data;

  self->kill_id = 0;
  blame (self, NULL);
  end_turn (self);
}

void
skerry_script_stop (SkerryScript *self)
{
  g_cancellable_cancel (self->stopped);
  if (self->process == NULL || self->kill_id != 0)
    return;
  skerry_process_kill (self->process);
  self->kill_id = g_timeout_add_once (KILL_SECONDS * 1000, kill_overdue_cb, self);
}

void
skerry_script_set_waiting (SkerryScript *self, gboolean waiting)
{
  if (waiting == self->is_waiting)
    return;
  self->is_waiting = waiting;
  g_signal_emit (self, changed_signal, 0);
}

void
skerry_script_set_outcome (SkerryScript *self, SkerryScriptState state, const char *problem)
{
  g_return_if_fail (self->sandbox == NULL);

  /* The run that ends here never began, and the log is of the one before. */
  if (self->is_waiting)
    run_reset (&self->run);
  self->is_waiting = FALSE;
  self->run.state = state;
  self->run.exit_status = -1;
  skerry_take_string (&self->run.problem, g_strdup (problem));
  g_signal_emit (self, changed_signal, 0);
}

void
skerry_script_forget (SkerryScript *self)
{
  if (skerry_script_get_state (self) == SKERRY_SCRIPT_NONE)
    return;
  run_reset (&self->run);
  skerry_script_set_outcome (self, SKERRY_SCRIPT_NONE, NULL);
}

SkerryScriptKind
skerry_script_get_kind (SkerryScript *self)
{
  return self->kind;
}

SkerryScriptState
skerry_script_get_state (SkerryScript *self)
{
  return self->is_waiting && self->run.state != SKERRY_SCRIPT_RUNNING ? SKERRY_SCRIPT_WAITING : self->run.state;
}

const SkerryScriptRun *
skerry_script_get_run (SkerryScript *self)
{
  return &self->run;
}

/* The fence is longer than any in @text, so nothing in that can pass for the user's words. */
static void
append_block (GString *prompt, const char *text)
{
  gsize length = 3;

  for (const char *tick = strchr (text, '`'); tick != NULL; tick = strchr (tick + strspn (tick, "`"), '`'))
    length = MAX (length, strspn (tick, "`") + 1);

  g_autofree char *fence = g_strnfill (length, '`');

  g_string_append_printf (prompt, "\n\n%s\n%s\n%s", fence, text, fence);
}

/* It shows as the user's own message, so it is in their language. */
char *
skerry_script_dup_prompt (SkerryScript *self)
{
  if (skerry_script_get_state (self) != SKERRY_SCRIPT_FAILED || self->run.exit_status < 0)
    return NULL;

  g_autofree char *end = skerry_script_log_dup_end (self->run.log, PROMPT_LOG_SIZE);
  g_autofree char *transcript = g_strconcat ("$ ", self->run.command, *end != '\0' ? "\n" : "", end, NULL);
  GString *prompt = g_string_new (NULL);

  g_string_printf (
      prompt,
      self->kind == SKERRY_SCRIPT_SETUP
          ? _ ("The project’s set-up failed with exit status %d. Find the cause, and fix it if you can. If "
               "the sandbox lacks something that only I can add, tell me what. Here are the command and "
               "the end of its output:")
          : _ ("The project’s check failed with exit status %d. Find the cause and fix it, then run the "
               "check again. Here are the command and the end of its output:"),
      self->run.exit_status);
  append_block (prompt, transcript);
  return g_string_free (prompt, FALSE);
}

JsonObject *
skerry_script_to_json (SkerryScript *self)
{
  const SkerryScriptRun *run = &self->run;
  g_autofree char *log = skerry_script_log_read (run->log, &(guint64){ 0 });

  return skerry_json_new ("state", skerry_json_string (states[run->state].name), "command",
                          skerry_json_string (run->command), "started", skerry_json_int (run->started), "ended",
                          skerry_json_int (run->ended), "exitStatus", skerry_json_int (run->exit_status), "problem",
                          skerry_json_string (run->problem), "refusedHosts",
                          skerry_json_strv ((const char *const *) run->refused_hosts->pdata), "log",
                          skerry_json_string (log), NULL);
}

static void
load (SkerryScriptRun *run, JsonObject *stored)
{
  const char *log = skerry_json_get_string (stored, "log") ?: "";
  g_auto (GStrv) hosts = skerry_json_dup_strv (stored, "refusedHosts");

  for (SkerryScriptState state = SKERRY_SCRIPT_RUNNING; state < G_N_ELEMENTS (states); state++)
    if (g_strcmp0 (skerry_json_get_string (stored, "state"), states[state].name) == 0)
      run->state = state == SKERRY_SCRIPT_RUNNING ? SKERRY_SCRIPT_INTERRUPTED : state;
  skerry_take_string (&run->command, g_strdup (skerry_json_get_string (stored, "command") ?: ""));
  run->started = skerry_json_get_int (stored, "started", 0);
  run->ended = skerry_json_get_int (stored, "ended", 0);
  run->exit_status = (int) skerry_json_get_int (stored, "exitStatus", -1);
  run->problem = g_strdup (skerry_json_get_string (stored, "problem"));
  for (char **host = hosts; *host != NULL; host++)
    g_ptr_array_add (run->refused_hosts, g_strdup (*host));
  skerry_script_log_feed (run->log, log, strlen (log), TRUE);
}

static void
skerry_script_finalize (GObject *object)
{
  run_clear (&SKERRY_SCRIPT (object)->run);
  G_OBJECT_CLASS (skerry_script_parent_class)->finalize (object);
}

static void
skerry_script_class_init (SkerryScriptClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_script_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_SCRIPT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  output_signal = g_signal_new ("output", SKERRY_TYPE_SCRIPT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_script_init (SkerryScript *self)
{
  run_reset (&self->run);
}

SkerryScript *
skerry_script_new (SkerryScriptKind kind, JsonObject *stored)
{
  SkerryScript *self = g_object_new (SKERRY_TYPE_SCRIPT, NULL);

  self->kind = kind;
  load (&self->run, stored);
  return self;
}
