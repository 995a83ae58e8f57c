#include "config.h"

#include "commands/jobs/skerry-job.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

#define OUTPUT_SIGNAL_MS 100
#define MAX_COMMAND_CHARACTERS 8192
#define MAX_TITLE_CHARACTERS 200

struct _SkerryJob
{
  GObject parent_instance;

  char *id;
  char *command;
  char *title;
  char *profile;
  char *project;
  char *server;
  char *history_id;
  SkerryTurnReport report;
  SkerryJobStatus status;
  gint64 started;
  gint64 ended;
  int exit_status;
  gboolean cancelling;

  SkerryJobOutput *output;
  guint output_timeout;
};

enum
{
  PROP_ID = 1,
  PROP_TITLE,
  PROP_PROFILE,
  PROP_PROJECT,
  PROP_STARTED,
  PROP_STATUS,
  PROP_ENDED,
  PROP_EXIT_STATUS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint output_signal;
static guint changed_signal;

static const struct
{
  const char *word;
  const char *label;
} statuses[] = {
  [SKERRY_JOB_RUNNING] = { "running", NC_ ("job", "Running") },
  [SKERRY_JOB_SUCCEEDED] = { "succeeded", NC_ ("job", "Succeeded") },
  [SKERRY_JOB_FAILED] = { "failed", NC_ ("job", "Failed") },
  [SKERRY_JOB_TIMED_OUT] = { "timed_out", NC_ ("job", "Timed Out") },
  [SKERRY_JOB_CANCELLED] = { "cancelled", NC_ ("job", "Cancelled") },
  [SKERRY_JOB_LOST] = { "lost", NC_ ("job", "Lost") },
};

G_DEFINE_ENUM_TYPE (SkerryJobStatus, skerry_job_status, G_DEFINE_ENUM_VALUE (SKERRY_JOB_RUNNING, "running"),
                    G_DEFINE_ENUM_VALUE (SKERRY_JOB_SUCCEEDED, "succeeded"),
                    G_DEFINE_ENUM_VALUE (SKERRY_JOB_FAILED, "failed"),
                    G_DEFINE_ENUM_VALUE (SKERRY_JOB_TIMED_OUT, "timed-out"),
                    G_DEFINE_ENUM_VALUE (SKERRY_JOB_CANCELLED, "cancelled"),
                    G_DEFINE_ENUM_VALUE (SKERRY_JOB_LOST, "lost"))
G_DEFINE_FINAL_TYPE (SkerryJob, skerry_job, G_TYPE_OBJECT)

const char *
skerry_job_status_to_string (SkerryJobStatus status)
{
  return statuses[status].word;
}

const char *
skerry_job_status_get_label (SkerryJobStatus status)
{
  return g_dpgettext2 (GETTEXT_PACKAGE, "job", statuses[status].label);
}

static char *
dup_shortened (const char *text, gsize length, glong max_characters)
{
  if (g_utf8_strlen (text, (gssize) length) <= max_characters)
    return g_strndup (text, length);

  g_autofree char *start = g_utf8_substring (text, 0, max_characters);

  return g_strconcat (start, "…", NULL);
}

static void
set_command (SkerryJob *self, const char *command)
{
  const char *line = command + strspn (command, " \t\r\n");

  self->command = dup_shortened (command, strlen (command), MAX_COMMAND_CHARACTERS);
  self->title = dup_shortened (line, strcspn (line, "\r\n"), MAX_TITLE_CHARACTERS);
}

SkerryJob *
skerry_job_new (const char *id, SkerryExecutor *executor, SkerryHistory *history, const char *const *argv,
                SkerrySecrets *secrets)
{
  SkerryJob *self = g_object_new (SKERRY_TYPE_JOB, NULL);
  g_autofree char *command = skerry_command_dup_as_typed (argv, secrets);

  self->id = g_strdup (id);
  self->output = skerry_job_output_new (id);
  set_command (self, command);
  self->profile = g_strdup (skerry_executor_get_profile (executor));
  self->project = g_strdup (skerry_executor_get_project (executor));
  self->server = g_strdup (skerry_server_get_id (skerry_executor_get_server (executor)));
  if (history != NULL)
    self->history_id = g_strdup (skerry_workspace_get_id (skerry_history_get_workspace (history)));
  self->started = g_get_real_time ();
  self->exit_status = -1;
  return self;
}

static SkerryJobStatus
parse_status (const char *word)
{
  for (gsize status = 0; status < G_N_ELEMENTS (statuses); status++)
    if (g_strcmp0 (statuses[status].word, word) == 0)
      return status;
  return SKERRY_JOB_LOST;
}

SkerryJob *
skerry_job_from_json (const char *id, JsonObject *record)
{
  SkerryJob *self = g_object_new (SKERRY_TYPE_JOB, NULL);

  self->id = g_strdup (id);
  self->output = skerry_job_output_new (id);
  set_command (self, skerry_json_get_string (record, "command") ?: "");
  self->profile = g_strdup (skerry_json_get_string (record, "profile") ?: "");
  self->project = g_strdup (skerry_json_get_string (record, "project") ?: "");
  self->server = g_strdup (skerry_json_get_string (record, "server") ?: "");
  self->history_id = g_strdup (skerry_json_get_string (record, "history"));
  skerry_turn_report_read_json (&self->report, record);
  self->started = skerry_json_get_int (record, "started", 0);
  self->ended = skerry_json_get_int (record, "ended", 0);
  self->exit_status = (int) skerry_json_get_int (record, "exitStatus", -1);
  self->cancelling = skerry_json_get_boolean (record, "cancelling", FALSE);
  self->status = parse_status (skerry_json_get_string (record, "status"));
  return self;
}

JsonObject *
skerry_job_to_json (SkerryJob *self)
{
  JsonObject *record = skerry_json_new ("history", skerry_json_string (self->history_id), NULL);

  json_object_set_string_member (record, "command", self->command);
  json_object_set_string_member (record, "profile", self->profile);
  json_object_set_string_member (record, "project", self->project);
  json_object_set_string_member (record, "server", self->server);
  json_object_set_string_member (record, "status", statuses[self->status].word);
  json_object_set_int_member (record, "started", self->started);
  json_object_set_int_member (record, "ended", self->ended);
  json_object_set_int_member (record, "exitStatus", self->exit_status);
  json_object_set_boolean_member (record, "cancelling", self->cancelling);
  skerry_turn_report_write_json (&self->report, record);
  return record;
}

static char *
print_refused_hosts (SkerryJob *self)
{
  GStrv hosts = skerry_job_get_changes (self)->refused_hosts;

  return hosts != NULL ? g_strjoinv ("\n", hosts) : g_strdup ("");
}

void
skerry_job_note_host (SkerryJob *self, SkerryHostVisit *visit, SkerryVerdict verdict, SkerrySecrets *secrets)
{
  g_autofree char *before = print_refused_hosts (self);

  skerry_turn_report_note_host (skerry_job_edit_report (self), visit, verdict, secrets);

  g_autofree char *after = print_refused_hosts (self);

  if (!g_str_equal (before, after))
    g_signal_emit_by_name (self, "changed", FALSE);
}

SkerryTurnReport *
skerry_job_edit_report (SkerryJob *self)
{
  return &self->report;
}

void
skerry_job_end (SkerryJob *self, SkerryJobStatus status, int exit_status, gint64 time)
{
  if (self->status != SKERRY_JOB_RUNNING)
    return;

  g_debug ("Job %s has ended: %s", self->id, statuses[status].word);
  self->status = status;
  self->exit_status = exit_status;
  self->ended = MAX (time, self->started);
  g_signal_emit (self, changed_signal, 0, TRUE);
  g_clear_handle_id (&self->output_timeout, g_source_remove);
  g_signal_emit (self, output_signal, 0);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_EXIT_STATUS]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ENDED]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATUS]);
}

void
skerry_job_lose (SkerryJob *self)
{
  skerry_job_end (self, SKERRY_JOB_LOST, -1, g_get_real_time ());
}

void
skerry_job_cancel (SkerryJob *self)
{
  g_return_if_fail (SKERRY_IS_JOB (self));

  if (self->status != SKERRY_JOB_RUNNING)
    return;

  g_debug ("Cancelling job %s", self->id);
  self->cancelling = TRUE;
  g_signal_emit (self, changed_signal, 0, TRUE);
}

static void
announce_output (gpointer user_data)
{
  SkerryJob *self = user_data;

  self->output_timeout = 0;
  g_signal_emit (self, changed_signal, 0, FALSE);
  g_signal_emit (self, output_signal, 0);
}

void
skerry_job_add_output (SkerryJob *self, const guint8 *data, gsize length)
{
  if (length == 0)
    return;

  skerry_job_output_append (self->output, data, length);
  if (self->output_timeout == 0)
    self->output_timeout = g_timeout_add_once (OUTPUT_SIGNAL_MS, announce_output, self);
}

void
skerry_job_flush_output (SkerryJob *self)
{
  if (self->output_timeout == 0)
    return;

  g_source_remove (self->output_timeout);
  announce_output (self);
}

void
skerry_job_read_async (SkerryJob *self, guint64 offset, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_JOB (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_job_read_async);
  skerry_job_output_read (self->output, offset, self->status == SKERRY_JOB_RUNNING, task);
}

char *
skerry_job_read_finish (SkerryJob *self, GAsyncResult *result, guint64 *start, guint64 *end, GError **error)
{
  return skerry_job_output_read_finish (G_TASK (result), start, end, error);
}

SkerryJobOutput *
skerry_job_get_output (SkerryJob *self)
{
  return self->output;
}

const char *
skerry_job_get_server (SkerryJob *self)
{
  return self->server;
}

const char *
skerry_job_get_history_id (SkerryJob *self)
{
  return self->history_id;
}

const SkerryTurnReport *
skerry_job_get_changes (SkerryJob *self)
{
  return &self->report;
}

gboolean
skerry_job_get_cancelling (SkerryJob *self)
{
  return self->cancelling;
}

const char *
skerry_job_get_id (SkerryJob *self)
{
  return self->id;
}

const char *
skerry_job_get_command (SkerryJob *self)
{
  return self->command;
}

const char *
skerry_job_get_title (SkerryJob *self)
{
  return self->title;
}

const char *
skerry_job_get_profile (SkerryJob *self)
{
  return self->profile;
}

const char *
skerry_job_get_project (SkerryJob *self)
{
  return self->project;
}

SkerryJobStatus
skerry_job_get_status (SkerryJob *self)
{
  return self->status;
}

gint64
skerry_job_get_started (SkerryJob *self)
{
  return self->started;
}

gint64
skerry_job_get_ended (SkerryJob *self)
{
  return self->ended;
}

int
skerry_job_get_exit_status (SkerryJob *self)
{
  return self->exit_status;
}

static void
skerry_job_finalize (GObject *object)
{
  SkerryJob *self = SKERRY_JOB (object);

  g_clear_handle_id (&self->output_timeout, g_source_remove);
  skerry_job_output_free (self->output);
  g_free (self->id);
  g_free (self->command);
  g_free (self->title);
  g_free (self->profile);
  g_free (self->project);
  g_free (self->server);
  g_free (self->history_id);
  skerry_turn_report_clear (&self->report);
  G_OBJECT_CLASS (skerry_job_parent_class)->finalize (object);
}

static void
skerry_job_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryJob *self = SKERRY_JOB (object);
  const char *texts[] = {
    [PROP_ID] = self->id, [PROP_TITLE] = self->title, [PROP_PROFILE] = self->profile, [PROP_PROJECT] = self->project
  };

  if (id < G_N_ELEMENTS (texts))
    g_value_set_string (value, texts[id]);
  else if (id == PROP_STATUS)
    g_value_set_enum (value, self->status);
  else if (id == PROP_EXIT_STATUS)
    g_value_set_int (value, self->exit_status);
  else
    g_value_set_int64 (value, id == PROP_STARTED ? self->started : self->ended);
}

static void
skerry_job_class_init (SkerryJobClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GType type = G_TYPE_FROM_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_job_finalize;
  object_class->get_property = skerry_job_get_property;

  properties[PROP_ID] = g_param_spec_string ("id", NULL, NULL, NULL, flags);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, flags);
  properties[PROP_PROFILE] = g_param_spec_string ("profile", NULL, NULL, NULL, flags);
  properties[PROP_PROJECT] = g_param_spec_string ("project", NULL, NULL, NULL, flags);
  properties[PROP_STARTED] = g_param_spec_int64 ("started", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags);
  properties[PROP_STATUS] = g_param_spec_enum ("status", NULL, NULL, SKERRY_TYPE_JOB_STATUS, 0, flags);
  properties[PROP_ENDED] = g_param_spec_int64 ("ended", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags);
  properties[PROP_EXIT_STATUS] = g_param_spec_int ("exit-status", NULL, NULL, G_MININT, G_MAXINT, -1, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  output_signal = g_signal_new ("output", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  changed_signal =
      g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void
skerry_job_init (SkerryJob *self)
{
}
