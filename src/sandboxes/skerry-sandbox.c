#include "sandboxes/skerry-sandbox.h"

#include "agent/skerry-agent-marks.h"
#include "base/skerry-thread.h"
#include "container/skerry-container-link.h"
#include "container/skerry-project-access.h"
#include "gateway/guard/skerry-guard-log.h"
#include "sandboxes/operations/skerry-plan.h"
#include "sandboxes/skerry-log-masking.h"
#include "sandboxes/skerry-supervisor.h"
#include "sandboxes/spec/skerry-inheritance.h"
#include "sandboxes/turns/skerry-turn-recorder.h"

#define KILL_COUNTER "oom_kill "
#define MAX_COUNTERS 4096
#define COUNTERS_SECONDS 30
/* How long the runtime's list may still show what was before a resume, and before a pause or a stop. */
#define RESUME_LAG (5 * G_TIME_SPAN_SECOND)
#define PAUSE_LAG (2 * G_TIME_SPAN_MINUTE)

struct _SkerrySandbox
{
  GObject parent_instance;

  char *id; /* For workers, since the record is replaced on the main thread. */
  SkerrySandboxContext *context;
  SkerrySecretSource *secret_source;
  SkerryWorkspace *workspace;
  SkerryBudget *budget;
  SkerryTurnLog *turn_log;
  SkerryTurnRecorder *turn_recorder;
  SkerryModelReport *model_report;
  SkerrySupervisor *supervisor;
  SkerrySandboxState state;
  gboolean connecting;
  guint n_holds;
  gint64 on_trial_until; /* These two are on the monotonic clock. */
  gint64 disk_pause_due;
  guint64 memory_kills;       /* The kernel's count for the container, as last read. */
  gboolean worked_since_kill; /* A turn has begun since the last of those was noticed. */

  /* Derived from the state. */
  GDateTime *created;
  GDateTime *updated;
  SkerryStatus status;
  char *container_id;
  char *problem;
  SkerryRemedy remedy;
  SkerryWait waiting;

  /* Made when first needed. */
  SkerryGuard *guard;
  SkerryTokens *tokens;
  SkerryContainerLink *container_link;
  SkerryAgent *agent;
};

enum
{
  PROP_0,
  PROP_ID,
  PROP_NAME,
  PROP_PROJECT,
  PROP_IMAGE,
  PROP_SPEC,
  PROP_FOREIGN,
  PROP_CREATED,
  PROP_UPDATED,
  PROP_CONTAINER_ID,
  PROP_STATUS,
  PROP_OPERATION,
  PROP_STATUS_LABEL,
  PROP_PROBLEM,
  PROP_REMEDY,
  PROP_WAITING,
  PROP_LINK,
  PROP_AGENT,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint idle_signal;

G_DEFINE_FINAL_TYPE (SkerrySandbox, skerry_sandbox, G_TYPE_OBJECT)

static void
notify (SkerrySandbox *self, guint property)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static void
take_string (SkerrySandbox *self, char **field, char *value, guint property)
{
  g_autofree char *old = *field;

  *field = value;
  if (g_strcmp0 (old, value) != 0)
    notify (self, property);
}

static void
configure_workspace (SkerrySandbox *self)
{
  const SkerryRecord *record = self->state.record;

  /* Without its runtime, the path would be taken for a folder on this computer. */
  if (skerry_record_is_foreign (record) || (*record->server != '\0' && self->state.runtime == NULL))
    return;

  g_autoptr (SkerryProject) project = skerry_project_new_on (self->state.runtime, record->spec->project, record->image);
  g_autoptr (SkerryRules) rules = skerry_spec_dup_rules (record->spec);

  skerry_workspace_configure (self->workspace, project, rules);
}

static void
update_workspace (SkerrySandbox *self)
{
  if (self->state.operation != SKERRY_OPERATION_NONE && self->status == SKERRY_STATUS_RUNNING)
    return;
  if (skerry_sandbox_is_attached (self) && skerry_record_has_copy (self->state.record))
    skerry_workspace_attach (self->workspace, self->state.runtime, self->container_id);
  else
    skerry_workspace_detach (self->workspace);
}

static void
update_waiting (SkerrySandbox *self)
{
  SkerryWait waiting =
      self->status == SKERRY_STATUS_RUNNING ? skerry_supervisor_get_waiting (self->supervisor) : SKERRY_WAIT_NONE;

  if (waiting == self->waiting)
    return;
  self->waiting = waiting;
  notify (self, PROP_WAITING);
}

/* An edit may replace the container, but it keeps the sessions, and may be what a turn waits for. */
static gboolean
is_stopped (SkerrySandbox *self)
{
  if (self->state.operation != SKERRY_OPERATION_NONE && self->state.operation != SKERRY_OPERATION_START)
    return self->state.operation != SKERRY_OPERATION_EDIT;
  return self->status != SKERRY_STATUS_RUNNING && self->status != SKERRY_STATUS_PAUSED &&
         self->status != SKERRY_STATUS_UNKNOWN;
}

/* An edit is left out for the same reason. A stop that fails ends no turn, so this goes by the status. */
static void
end_turns_if_stopped (SkerrySandbox *self)
{
  SkerryOperation operation = self->state.operation;

  if (self->status != SKERRY_STATUS_RUNNING && self->status != SKERRY_STATUS_PAUSED &&
      self->status != SKERRY_STATUS_UNKNOWN && operation != SKERRY_OPERATION_EDIT)
    skerry_turn_recorder_stop (self->turn_recorder,
                               operation != SKERRY_OPERATION_NONE && operation != SKERRY_OPERATION_START);
}

static void
follow_disk_pause (SkerrySandbox *self)
{
  gboolean is_shown = skerry_sandbox_state_shows_disk_pause (&self->state);

  if (self->state.disk_pause == NULL || self->state.runtime == NULL || is_shown)
    self->disk_pause_due = 0;
  if (self->state.disk_pause == NULL || self->state.runtime == NULL)
    return;
  if (self->state.operation != SKERRY_OPERATION_NONE || (!is_shown && g_get_monotonic_time () > self->disk_pause_due))
    g_signal_emit_by_name (self, "disk-pause-ended");
}

/* Derives the properties from the state again. */
static void
update (SkerrySandbox *self)
{
  const SkerryContainer *container = skerry_group_find (self->state.group, self->state.record->generation, NULL);
  SkerryStatus status = skerry_sandbox_state_get_status (&self->state);
  SkerryRemedy remedy = SKERRY_REMEDY_NONE;

  if (status == SKERRY_STATUS_PAUSED && g_get_monotonic_time () < self->on_trial_until)
    status = SKERRY_STATUS_RUNNING;
  self->state.sync_problem = skerry_workspace_get_problem (self->workspace);
  g_object_freeze_notify (G_OBJECT (self));
  if (status != self->status)
    {
      self->status = status;
      notify (self, PROP_STATUS);
      notify (self, PROP_STATUS_LABEL);
    }
  take_string (self, &self->container_id, container != NULL ? g_strdup (container->id) : NULL, PROP_CONTAINER_ID);
  take_string (self, &self->problem, skerry_sandbox_state_diagnose (&self->state, self->context->servers, &remedy),
               PROP_PROBLEM);
  if (remedy != self->remedy)
    {
      self->remedy = remedy;
      notify (self, PROP_REMEDY);
    }
  if (skerry_sandbox_is_attached (self) &&
      (status != SKERRY_STATUS_RUNNING ||
       g_strcmp0 (skerry_container_link_get_container (self->container_link), self->container_id) != 0))
    skerry_sandbox_detach (self);
  end_turns_if_stopped (self);
  if (is_stopped (self))
    skerry_resumer_give_up (skerry_supervisor_get_resumer (self->supervisor));
  update_waiting (self);
  update_workspace (self);
  g_object_thaw_notify (G_OBJECT (self));
  follow_disk_pause (self);
}

static void
take_time (GDateTime **field, gint64 microseconds)
{
  g_clear_pointer (field, g_date_time_unref);
  *field = g_date_time_new_from_unix_local (microseconds / G_USEC_PER_SEC) ?: g_date_time_new_now_local ();
}

static void
inherit_tokens (SkerrySandbox *self)
{
  if (self->tokens == NULL)
    return;

  SkerryProfile *profile = skerry_profiles_find (self->context->profiles, self->state.record->spec->profile);

  skerry_tokens_set_inherited (self->tokens, profile != NULL ? skerry_profile_get_tokens (profile) : NULL);
}

void
skerry_sandbox_take_record (SkerrySandbox *self, SkerryRecord *record)
{
  g_autoptr (SkerryRecord) old = self->state.record;

  self->state.record = record;
  inherit_tokens (self);
  skerry_budget_set_sandbox_name (self->budget, record->spec->name);
  skerry_resumer_set_accounts (skerry_supervisor_get_resumer (self->supervisor), record->spec->accounts);
  configure_workspace (self);
  self->state.outdated = skerry_inheritance_is_outdated (self->context->profiles, record);
  take_time (&self->created, record->created);
  take_time (&self->updated, record->updated);
  for (guint property = PROP_NAME; property <= PROP_UPDATED; property++)
    notify (self, property);
}

static void
set_group (SkerrySandbox *self, SkerryRuntime *runtime, SkerryGroup *group, gboolean elsewhere)
{
  g_autoptr (SkerryGroup) old = self->state.group;

  if (g_set_object (&self->state.runtime, runtime))
    configure_workspace (self);
  self->state.group = group != NULL ? skerry_group_ref (group) : NULL;
  self->state.elsewhere = elsewhere;
  update (self);
}

void
skerry_sandbox_set_group (SkerrySandbox *self, SkerryRuntime *runtime, SkerryGroup *group)
{
  set_group (self, runtime, group, FALSE);
}

void
skerry_sandbox_set_elsewhere (SkerrySandbox *self)
{
  set_group (self, NULL, NULL, TRUE);
}

void
skerry_sandbox_set_out_of_memory (SkerrySandbox *self, gboolean out_of_memory)
{
  self->state.out_of_memory = out_of_memory;
  self->worked_since_kill = FALSE;
  update (self);
}

void
skerry_sandbox_set_disk_pause (SkerrySandbox *self, const char *message, gboolean stopped)
{
  skerry_take_string (&self->state.disk_pause, g_strdup (message));
  self->state.disk_stopped = stopped;
  self->disk_pause_due = g_get_monotonic_time () + PAUSE_LAG;
  self->on_trial_until = 0;
  update (self);
}

gboolean
skerry_sandbox_is_paused_for_disk (SkerrySandbox *self)
{
  return self->state.disk_pause != NULL;
}

void
skerry_sandbox_set_on_trial (SkerrySandbox *self, gboolean on_trial)
{
  self->on_trial_until = on_trial ? G_MAXINT64 : g_get_monotonic_time () + RESUME_LAG;
}

SkerryFootprint *
skerry_sandbox_dup_footprint (SkerrySandbox *self)
{
  const SkerryRecord *record = self->state.record;

  if (self->status != SKERRY_STATUS_RUNNING || skerry_record_is_foreign (record))
    return NULL;
  return skerry_footprint_new (self->state.runtime, self->state.group, record->mounts, record->spec->project);
}

void
skerry_sandbox_set_notice (SkerrySandbox *self, const char *notice)
{
  skerry_take_string (&self->state.notice, g_strdup (notice));
  update (self);
}

void
skerry_sandbox_refresh (SkerrySandbox *self)
{
  self->state.outdated = skerry_inheritance_is_outdated (self->context->profiles, self->state.record);
  update (self);
}

void
skerry_sandbox_set_connecting (SkerrySandbox *self, gboolean connecting)
{
  if (connecting == self->connecting)
    return;
  self->connecting = connecting;
  notify (self, PROP_STATUS);
}

void
skerry_sandbox_set_operation (SkerrySandbox *self, SkerryOperation operation)
{
  if (operation == self->state.operation)
    return;
  self->state.operation = operation;
  update (self);
  notify (self, PROP_OPERATION);
  notify (self, PROP_STATUS_LABEL);
}

static void
skerry_sandbox_dispose (GObject *object)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  skerry_sandbox_detach (self);
  skerry_workspace_detach (self->workspace);
  g_clear_object (&self->agent);
  g_clear_pointer (&self->container_link, skerry_container_link_free);
  g_clear_object (&self->guard);
  g_clear_object (&self->tokens);

  G_OBJECT_CLASS (skerry_sandbox_parent_class)->dispose (object);
}

static void
skerry_sandbox_finalize (GObject *object)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  g_object_unref (self->supervisor);
  g_object_unref (self->workspace);
  g_object_unref (self->turn_recorder);
  g_object_unref (self->turn_log);
  g_object_unref (self->budget);
  g_object_unref (self->model_report);
  g_object_unref (self->secret_source);
  skerry_sandbox_context_unref (self->context);
  skerry_record_free (self->state.record);
  g_date_time_unref (self->created);
  g_date_time_unref (self->updated);
  g_clear_object (&self->state.runtime);
  g_clear_pointer (&self->state.group, skerry_group_unref);
  g_free (self->state.notice);
  g_free (self->state.disk_pause);
  g_free (self->id);
  g_free (self->container_id);
  g_free (self->problem);

  G_OBJECT_CLASS (skerry_sandbox_parent_class)->finalize (object);
}

static void
skerry_sandbox_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerrySandbox *self = SKERRY_SANDBOX (object);

  switch (id)
    {
    case PROP_ID:
      g_value_set_string (value, self->state.record->id);
      break;
    case PROP_NAME:
      g_value_set_string (value, self->state.record->spec->name);
      break;
    case PROP_PROJECT:
      g_value_set_string (value, self->state.record->spec->project);
      break;
    case PROP_IMAGE:
      g_value_set_string (value, self->state.record->image);
      break;
    case PROP_SPEC:
      g_value_set_boxed (value, self->state.record->spec);
      break;
    case PROP_FOREIGN:
      g_value_set_boolean (value, skerry_record_is_foreign (self->state.record));
      break;
    case PROP_CREATED:
      g_value_set_boxed (value, self->created);
      break;
    case PROP_UPDATED:
      g_value_set_boxed (value, self->updated);
      break;
    case PROP_CONTAINER_ID:
      g_value_set_string (value, self->container_id);
      break;
    case PROP_STATUS:
      g_value_set_enum (value, self->status);
      break;
    case PROP_OPERATION:
      g_value_set_enum (value, self->state.operation);
      break;
    case PROP_STATUS_LABEL:
      g_value_set_string (value, skerry_status_get_label (self->status, self->state.operation));
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, self->problem);
      break;
    case PROP_REMEDY:
      g_value_set_enum (value, self->remedy);
      break;
    case PROP_WAITING:
      g_value_set_enum (value, self->waiting);
      break;
    case PROP_LINK:
      g_value_set_object (value, skerry_sandbox_get_link (self));
      break;
    case PROP_AGENT:
      g_value_set_object (value, self->agent);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_sandbox_class_init (SkerrySandboxClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_sandbox_dispose;
  object_class->finalize = skerry_sandbox_finalize;
  object_class->get_property = skerry_sandbox_get_property;

  properties[PROP_ID] = g_param_spec_string ("id", NULL, NULL, NULL, flags);
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_PROJECT] = g_param_spec_string ("project", NULL, NULL, NULL, flags);
  properties[PROP_IMAGE] = g_param_spec_string ("image", NULL, NULL, NULL, flags);
  properties[PROP_SPEC] = g_param_spec_boxed ("spec", NULL, NULL, SKERRY_TYPE_SPEC, flags);
  properties[PROP_FOREIGN] = g_param_spec_boolean ("foreign", NULL, NULL, FALSE, flags);
  properties[PROP_CREATED] = g_param_spec_boxed ("created", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_UPDATED] = g_param_spec_boxed ("updated", NULL, NULL, G_TYPE_DATE_TIME, flags);
  properties[PROP_CONTAINER_ID] = g_param_spec_string ("container-id", NULL, NULL, NULL, flags);
  properties[PROP_STATUS] = g_param_spec_enum ("status", NULL, NULL, SKERRY_TYPE_STATUS, 0, flags);
  properties[PROP_OPERATION] = g_param_spec_enum ("operation", NULL, NULL, SKERRY_TYPE_OPERATION, 0, flags);
  properties[PROP_STATUS_LABEL] = g_param_spec_string ("status-label", NULL, NULL, NULL, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  properties[PROP_REMEDY] = g_param_spec_enum ("remedy", NULL, NULL, SKERRY_TYPE_REMEDY, 0, flags);
  properties[PROP_WAITING] = g_param_spec_enum ("waiting", NULL, NULL, SKERRY_TYPE_WAIT, 0, flags);
  properties[PROP_LINK] = g_param_spec_object ("link", NULL, NULL, SKERRY_TYPE_LINK, flags);
  properties[PROP_AGENT] = g_param_spec_object ("agent", NULL, NULL, SKERRY_TYPE_AGENT, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new ("holds-changed", SKERRY_TYPE_SANDBOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("disk-pause-ended", SKERRY_TYPE_SANDBOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  idle_signal = g_signal_new ("idle", SKERRY_TYPE_SANDBOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                              G_TYPE_BOOLEAN);
}

static void
skerry_sandbox_init (SkerrySandbox *self)
{
}

/* Blocks. */
static SkerrySecrets *
look_up_secrets (GObject *profiles, const char *id, GError **error)
{
  return skerry_profiles_lookup_secrets (SKERRY_PROFILES (profiles), id, NULL, error);
}

SkerrySandbox *
skerry_sandbox_new (SkerryRecord *record, SkerrySandboxContext *context)
{
  SkerrySandbox *self = g_object_new (SKERRY_TYPE_SANDBOX, NULL);

  self->id = g_strdup (record->id);
  self->context = skerry_sandbox_context_ref (context);
  self->secret_source = skerry_secret_source_new (look_up_secrets, G_OBJECT (context->profiles), record->id);
  self->budget = skerry_budget_new (context->ledger, record->id, record->id, record->spec->budget);
  self->model_report = skerry_model_report_new ();
  self->turn_log = skerry_turn_log_new (context->store, record->id);
  self->turn_recorder = skerry_turn_recorder_new (self->turn_log, self->budget);
  self->supervisor = skerry_supervisor_new (context->store, record->id, self->model_report, self->budget);
  g_signal_connect_object (self->supervisor, "changed", G_CALLBACK (update_waiting), self, G_CONNECT_SWAPPED);
  self->workspace = skerry_workspace_obtain (record->id);
  g_signal_connect_object (self->workspace, "notify::problem", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  skerry_sandbox_take_record (self, record);
  return self;
}

const char *
skerry_sandbox_get_id (SkerrySandbox *self)
{
  return self->state.record->id;
}

const char *
skerry_sandbox_get_name (SkerrySandbox *self)
{
  return self->state.record->spec->name;
}

const char *
skerry_sandbox_get_project (SkerrySandbox *self)
{
  return self->state.record->spec->project;
}

const char *
skerry_sandbox_get_image (SkerrySandbox *self)
{
  return self->state.record->image;
}

const SkerrySpec *
skerry_sandbox_get_spec (SkerrySandbox *self)
{
  return self->state.record->spec;
}

gboolean
skerry_sandbox_get_foreign (SkerrySandbox *self)
{
  return skerry_record_is_foreign (self->state.record);
}

GDateTime *
skerry_sandbox_get_created (SkerrySandbox *self)
{
  return self->created;
}

GDateTime *
skerry_sandbox_get_updated (SkerrySandbox *self)
{
  return self->updated;
}

const char *
skerry_sandbox_get_container_id (SkerrySandbox *self)
{
  return self->container_id;
}

SkerryStatus
skerry_sandbox_get_status (SkerrySandbox *self)
{
  return self->status;
}

SkerryOperation
skerry_sandbox_get_operation (SkerrySandbox *self)
{
  return self->state.operation;
}

const char *
skerry_sandbox_get_status_label (SkerrySandbox *self)
{
  return skerry_status_get_label (self->status, self->state.operation);
}

const char *
skerry_sandbox_get_problem (SkerrySandbox *self)
{
  return self->problem;
}

SkerryRemedy
skerry_sandbox_get_remedy (SkerrySandbox *self)
{
  return self->remedy;
}

SkerryWait
skerry_sandbox_get_waiting (SkerrySandbox *self)
{
  return self->waiting;
}

void
skerry_sandbox_tell_agent (SkerrySandbox *self, const char *session_id, const char *note)
{
  skerry_teller_tell (skerry_supervisor_get_teller (self->supervisor), session_id, note);
}

gboolean
skerry_sandbox_go_on (SkerrySandbox *self, SkerryChatSession *session)
{
  return skerry_resumer_hurry (skerry_supervisor_get_resumer (self->supervisor), session);
}

SkerryLink *
skerry_sandbox_get_link (SkerrySandbox *self)
{
  return self->container_link != NULL ? skerry_container_link_get_link (self->container_link) : NULL;
}

SkerryAgent *
skerry_sandbox_get_agent (SkerrySandbox *self)
{
  return self->agent;
}

const char *
skerry_sandbox_get_server (SkerrySandbox *self)
{
  return *self->state.record->server != '\0' ? self->state.record->server : NULL;
}

gboolean
skerry_sandbox_get_connecting (SkerrySandbox *self)
{
  return self->connecting;
}

gboolean
skerry_sandbox_is_outdated (SkerrySandbox *self)
{
  return self->state.outdated;
}

GStrv
skerry_sandbox_wrap_command (SkerrySandbox *self, const char *const *argv)
{
  return skerry_inheritance_wrap_command (self->state.record, argv);
}

SkerryRuntime *
skerry_sandbox_get_runtime (SkerrySandbox *self)
{
  return self->state.runtime;
}

const char *
skerry_sandbox_get_sidecar_id (SkerrySandbox *self, const char *service)
{
  const SkerryContainer *sidecar = skerry_group_find (self->state.group, self->state.record->generation, service);

  return sidecar != NULL ? sidecar->id : NULL;
}

SkerryWorkspace *
skerry_sandbox_get_workspace (SkerrySandbox *self)
{
  return self->workspace;
}

gboolean
skerry_sandbox_has_copy (SkerrySandbox *self)
{
  return skerry_record_has_copy (self->state.record);
}

SkerryTurnLog *
skerry_sandbox_get_turn_log (SkerrySandbox *self)
{
  return self->turn_log;
}

SkerryBudget *
skerry_sandbox_get_budget (SkerrySandbox *self)
{
  return self->budget;
}

SkerryModelReport *
skerry_sandbox_get_model_report (SkerrySandbox *self)
{
  return self->model_report;
}

static void
host_judged_cb (SkerrySandbox *self, const char *id, SkerryHostVisit *visit)
{
  skerry_host_visit_search_for_secrets (visit, skerry_secret_source_peek (self->secret_source));
}

SkerryGuard *
skerry_sandbox_get_guard (SkerrySandbox *self)
{
  if (self->guard == NULL && !skerry_record_is_foreign (self->state.record))
    {
      g_autoptr (SkerryHostRules) rules =
          skerry_host_rules_new (self->context->store, self->state.record->id,
                                 (const char *const *) self->state.record->spec->allowed_hosts);

      self->guard = skerry_guard_new (rules, self->context->shared_rules);
      skerry_guard_log_keep (self->guard, self->context->store, self->id, SKERRY_RECORD_KIND);
      g_signal_connect_object (self->guard, "judged", G_CALLBACK (host_judged_cb), self, G_CONNECT_SWAPPED);
    }
  return self->guard;
}

SkerryTokens *
skerry_sandbox_get_tokens (SkerrySandbox *self)
{
  if (self->tokens == NULL && !skerry_record_is_foreign (self->state.record))
    {
      self->tokens = skerry_tokens_new_for_sandbox (self->context->store, self->context->keyring, self->id);
      g_signal_connect_object (self->context->profiles, "changed", G_CALLBACK (inherit_tokens), self,
                               G_CONNECT_SWAPPED);
      inherit_tokens (self);
    }
  return self->tokens;
}

static void
counters_read_cb (GObject *link, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) self = user_data;
  int status;
  g_autoptr (GBytes) counters = skerry_link_capture_finish (SKERRY_LINK (link), result, &status, NULL);

  if (counters == NULL)
    return;

  gsize size;
  const char *data = g_bytes_get_data (counters, &size);
  g_autofree char *line = size > 0 ? g_strndup (data, size) : g_strdup ("");
  guint64 kills = g_str_has_prefix (line, KILL_COUNTER) ? g_ascii_strtoull (line + strlen (KILL_COUNTER), NULL, 10) : 0;

  /* The problem is over once a whole turn has gone by without another kill. */
  if (kills > self->memory_kills)
    skerry_sandbox_set_out_of_memory (self, TRUE);
  else if (self->state.out_of_memory && self->worked_since_kill && self->agent != NULL &&
           !skerry_agent_get_busy (self->agent))
    skerry_sandbox_set_out_of_memory (self, FALSE);
  self->memory_kills = kills;
}

/* Podman sends no event when the kernel kills for memory, so the kernel's count is read when the agent is done or lost.
 */
static void
agent_changed_cb (SkerrySandbox *self, GParamSpec *pspec, SkerryAgent *agent)
{
  const char *command[] = {
    "grep", "-hs", "^oom_kill ", "/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control", NULL
  };
  gboolean holds;

  g_object_get (agent, pspec->name, &holds, NULL);
  self->worked_since_kill |= holds && g_str_equal (pspec->name, "busy");
  if (!holds && skerry_sandbox_is_attached (self) && skerry_link_get_connected (skerry_sandbox_get_link (self)))
    skerry_link_capture_async (skerry_sandbox_get_link (self), command, MAX_COUNTERS, COUNTERS_SECONDS, NULL,
                               counters_read_cb, g_object_ref (self));
}

static void
activity_changed_cb (SkerrySandbox *self, GParamSpec *pspec)
{
  skerry_budget_end_stop (self->budget);
  g_signal_emit (self, idle_signal, 0, g_str_equal (pspec->name, "busy"));
}

gboolean
skerry_sandbox_is_idle (SkerrySandbox *self)
{
  return self->n_holds == 0 && skerry_sandbox_is_attached (self) && skerry_agent_get_ready (self->agent) &&
         !skerry_agent_get_busy (self->agent) && !skerry_supervisor_has_waiting_turn (self->supervisor);
}

void
skerry_sandbox_hold (SkerrySandbox *self)
{
  self->n_holds++;
  g_signal_emit_by_name (self, "holds-changed");
}

guint
skerry_sandbox_count_holds (SkerrySandbox *self)
{
  return self->n_holds;
}

void
skerry_sandbox_release (SkerrySandbox *self)
{
  self->n_holds--;
  g_signal_emit_by_name (self, "holds-changed");
  g_signal_emit (self, idle_signal, 0, TRUE);
}

gboolean
skerry_sandbox_is_moving (SkerrySandbox *self)
{
  return self->state.operation == SKERRY_OPERATION_EDIT && skerry_record_needs_remaking (self->state.record);
}

void
skerry_sandbox_attach (SkerrySandbox *self)
{
  const SkerryRecord *record = self->state.record;

  if (skerry_sandbox_is_attached (self) || self->status != SKERRY_STATUS_RUNNING || skerry_record_is_foreign (record))
    return;

  /* A new container may have new values. One that runs is never given any. */
  skerry_secret_source_forget (self->secret_source);
  /* Look them up while the link connects, so that the chat does not wait. The agent reports a failure. */
  skerry_secret_source_lookup_async (self->secret_source, NULL, NULL, NULL);

  g_object_freeze_notify (G_OBJECT (self));
  if (self->container_link == NULL)
    {
      self->container_link = skerry_container_link_new (self->context->keyring);
      notify (self, PROP_LINK);
    }
  if (self->agent == NULL || skerry_agent_get_kind (self->agent) != record->spec->agent)
    {
      g_clear_object (&self->agent);
      self->agent = skerry_agent_new (record->spec->agent, skerry_sandbox_get_link (self),
                                      skerry_plan_get_agent_password (record), self->secret_source);
      skerry_agent_keep_requests (self->agent, self->context->store, record->id);
      skerry_supervisor_set_agent (self->supervisor, self->agent, skerry_sandbox_get_guard (self));
      skerry_agent_marks_keep (self->agent, self->context->store, record->id);
      skerry_turn_recorder_set_agent (self->turn_recorder, self->agent);
      g_signal_connect_object (self->agent, "notify::ready", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->agent, "notify::busy", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->agent, "notify::ready", G_CALLBACK (activity_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->agent, "notify::busy", G_CALLBACK (activity_changed_cb), self, G_CONNECT_SWAPPED);
      notify (self, PROP_AGENT);
    }

  SkerryContainerAccess access = {
    .network = record->spec->network,
    .guard = skerry_sandbox_get_guard (self),
    .tokens = skerry_sandbox_get_tokens (self),
    .accounts = record->spec->accounts,
    .package_sources = (const char *const *) record->package_sources,
    .secret_source = self->secret_source,
    .budget = self->budget,
    .model_report = self->model_report,
    .user_agent = record->spec->agent->user_agent,
    .session_field = record->spec->agent->session_field,
  };

  skerry_container_link_attach (self->container_link, record->id, self->state.runtime, self->container_id, &access);
  update_workspace (self);
  g_object_thaw_notify (G_OBJECT (self));
}

void
skerry_sandbox_detach (SkerrySandbox *self)
{
  if (!skerry_sandbox_is_attached (self))
    return;
  skerry_container_link_detach (self->container_link);
  self->memory_kills = 0;
  update_workspace (self);
}

gboolean
skerry_sandbox_is_attached (SkerrySandbox *self)
{
  return self->container_link != NULL && skerry_container_link_get_container (self->container_link) != NULL;
}

const SkerryRecord *
skerry_sandbox_get_record (SkerrySandbox *self)
{
  return self->state.record;
}

char *
skerry_sandbox_dup_compose (SkerrySandbox *self)
{
  if (skerry_record_is_foreign (self->state.record))
    return NULL;
  return skerry_plan_dup_compose (self->state.record,
                                  self->state.runtime != NULL ? skerry_runtime_get_info (self->state.runtime) : NULL);
}

GStrv
skerry_sandbox_describe_parts (SkerrySandbox *self)
{
  return skerry_sandbox_state_describe_parts (&self->state);
}

SkerryLogFilter *
skerry_sandbox_new_log_filter (SkerrySandbox *self)
{
  return skerry_log_masking_new (self->context->profiles, self->state.record->id);
}

SkerrySecrets *
skerry_sandbox_lookup_secrets (SkerrySandbox *self, GCancellable *cancellable, GError **error)
{
  return skerry_profiles_lookup_secrets (self->context->profiles, self->id, cancellable, error);
}

static void
look_up_secrets_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  SkerrySecrets *secrets = skerry_sandbox_lookup_secrets (source, cancellable, &error);

  skerry_task_return (task, secrets, (GDestroyNotify) skerry_secrets_unref, error);
}

void
skerry_sandbox_lookup_secrets_async (SkerrySandbox *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  skerry_task_run_in_thread (task, look_up_secrets_in_thread);
}

SkerrySecrets *
skerry_sandbox_lookup_secrets_finish (SkerrySandbox *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
