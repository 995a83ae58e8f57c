#include "config.h"

#include "commands/skerry-command-turn.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"

#define UNQUOTED G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:=@%+,"

typedef struct
{
  SkerryExecutor *executor;
  gboolean has_ended;
  gboolean has_asked_executor;
  GError *error; /* Of the last attempt to bring the changes out. */
} Ending;

void
skerry_turn_report_clear (SkerryTurnReport *self)
{
  g_free (self->problem);
  g_strfreev (self->refused_hosts);
  *self = (SkerryTurnReport){ 0 };
}

void
skerry_turn_report_write_json (const SkerryTurnReport *self, JsonObject *object)
{
  if (self->held > 0)
    json_object_set_int_member (object, "held", self->held);
  if (self->conflicts > 0)
    json_object_set_int_member (object, "conflicts", self->conflicts);
  if (self->problem != NULL)
    json_object_set_string_member (object, "problem", self->problem);
  if (self->unsent)
    json_object_set_boolean_member (object, "unsent", TRUE);
  if (self->refused_hosts != NULL && self->refused_hosts[0] != NULL)
    json_object_set_member (object, "refusedHosts", skerry_json_strv ((const char *const *) self->refused_hosts));
}

void
skerry_turn_report_read_json (SkerryTurnReport *self, JsonObject *object)
{
  self->held = (guint) skerry_json_get_int (object, "held", 0);
  self->conflicts = (guint) skerry_json_get_int (object, "conflicts", 0);
  skerry_take_string (&self->problem, g_strdup (skerry_json_get_string (object, "problem")));
  self->unsent = skerry_json_get_boolean (object, "unsent", FALSE);
  g_strfreev (self->refused_hosts);
  self->refused_hosts = skerry_json_dup_strv (object, "refusedHosts");
}

void
skerry_turn_report_note_host (SkerryTurnReport *self, SkerryHostVisit *visit, SkerryVerdict verdict,
                              SkerrySecrets *secrets)
{
  /* A download says nothing about the upload that was refused. */
  if (verdict == SKERRY_VERDICT_ALLOWED && skerry_host_visit_get_verdict (visit) == SKERRY_VERDICT_UPLOAD_REFUSED)
    return;

  g_autofree char *pattern = skerry_secrets_mask_text (secrets, skerry_host_visit_get_pattern (visit));
  g_auto (GStrv) before = self->refused_hosts;
  GPtrArray *hosts = g_ptr_array_new_with_free_func (g_free);

  skerry_host_visit_search_for_secrets (visit, secrets);
  for (char **host = before; host != NULL && *host != NULL; host++)
    if (!g_str_equal (*host, pattern))
      g_ptr_array_add (hosts, g_strdup (*host));
  if (verdict != SKERRY_VERDICT_ALLOWED && verdict != SKERRY_VERDICT_ALLOWED_ONCE)
    g_ptr_array_add (hosts, g_steal_pointer (&pattern));
  if (hosts->len > SKERRY_GUARD_MAX_ASKS)
    g_ptr_array_remove_index (hosts, 0);
  g_ptr_array_add (hosts, NULL);
  self->refused_hosts = (GStrv) g_ptr_array_free (hosts, FALSE);
}

/* Each word is masked first, since quoting would disguise a secret. */
static char *
dup_quoted (const char *const *argv, SkerrySecrets *secrets)
{
  GString *text = g_string_new (NULL);

  for (; *argv != NULL; argv++)
    {
      g_autofree char *word = skerry_secrets_mask_text (secrets, *argv);
      g_autofree char *quoted = *word == '\0' || word[strspn (word, UNQUOTED)] != '\0' ? g_shell_quote (word) : NULL;

      g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", quoted ?: word);
    }
  return g_string_free (text, FALSE);
}

char *
skerry_command_dup_as_typed (const char *const *argv, SkerrySecrets *secrets)
{
  gboolean is_script =
      g_strv_length ((char **) argv) == 3 && g_str_equal (argv[0], "sh") && g_str_equal (argv[1], "-c");
  g_autofree char *text = is_script ? g_strdup (argv[2]) : dup_quoted (argv, secrets);
  g_autofree char *masked = skerry_secrets_mask_text (secrets, text);

  return g_utf8_make_valid (masked, -1);
}

static void
begun_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryHistory *history = SKERRY_HISTORY (source);
  SkerryWorkspace *workspace = skerry_history_get_workspace (history);
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_history_finish (history, result, &error) && !skerry_workspace_is_attached (workspace))
    {
      skerry_history_end_turn_async (history, NULL, NULL);
      skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is not running."));
    }

  /* Only the user can change that, and until then the sync would scan the large project again and again. */
  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE))
    skerry_workspace_detach (workspace);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
skerry_command_turn_begin_async (SkerryHistory *history, const char *label, SkerryProgress *progress,
                                 GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_turn_begin_async);
  skerry_history_begin_turn_async (history, label, progress, cancellable, begun_cb, task);
}

gboolean
skerry_command_turn_begin_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
ending_free (Ending *ending)
{
  g_object_unref (ending->executor);
  g_clear_error (&ending->error);
  g_free (ending);
}

static void go_on_ending (GTask *task);

static void
brought_out_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Ending *ending = g_task_get_task_data (task);

  g_clear_error (&ending->error);
  skerry_executor_finish (ending->executor, result, &ending->error);
  go_on_ending (task);
}

static void
ended_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Ending *ending = g_task_get_task_data (task);

  skerry_history_finish (SKERRY_HISTORY (source), result, ending->has_asked_executor ? NULL : &ending->error);
  go_on_ending (task);
}

/* Takes @task. A container may be lost at any moment, so the changes are fetched from its volume before or after the
 * turn's end, whenever that is noticed. */
static void
go_on_ending (GTask *task)
{
  SkerryHistory *history = g_task_get_source_object (task);
  Ending *ending = g_task_get_task_data (task);

  if (!ending->has_asked_executor && !skerry_workspace_is_attached (skerry_history_get_workspace (history)))
    {
      ending->has_asked_executor = TRUE;
      skerry_executor_bring_out_async (ending->executor, brought_out_cb, task);
    }
  else if (!ending->has_ended)
    {
      ending->has_ended = TRUE;
      skerry_history_end_turn_async (history, ended_cb, task);
    }
  else
    {
      g_task_return_boolean (task, TRUE);
      g_object_unref (task);
    }
}

void
skerry_command_turn_end_async (SkerryHistory *history, SkerryExecutor *executor, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  GTask *task = g_task_new (history, NULL, callback, user_data);
  Ending *ending = g_new0 (Ending, 1);

  ending->executor = g_object_ref (executor);
  g_task_set_source_tag (task, skerry_command_turn_end_async);
  g_task_set_task_data (task, ending, (GDestroyNotify) ending_free);
  go_on_ending (task);
}

void
skerry_command_turn_end_finish (GAsyncResult *result, SkerryTurnReport *report)
{
  SkerryWorkspace *workspace = skerry_history_get_workspace (g_task_get_source_object (G_TASK (result)));
  const Ending *ending = g_task_get_task_data (G_TASK (result));

  report->held = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD);
  report->conflicts = skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT);
  skerry_take_string (&report->problem, g_strdup (ending->error != NULL ? ending->error->message
                                                                        : skerry_workspace_get_problem (workspace)));
  report->unsent = ending->error != NULL;
}
