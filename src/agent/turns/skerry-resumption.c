#include "config.h"

#include "agent/turns/skerry-resumption.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "gateway/skerry-dial.h"
#include "net/skerry-wake-watch.h"

/* Timers stand still during a suspend, so a long wait looks at the clock this often. */
#define LONGEST_TIMER G_TIME_SPAN_MINUTE
/* How late an agent may be with its own retry before its turn is ended and prompted anew. Its timer stood still too. */
#define OVERDUE (30 * G_TIME_SPAN_SECOND)
#define FIRST_PROBE_GAP G_TIME_SPAN_SECOND
#define PROBE_DOUBLINGS 6
/* About a day, not counting suspends. */
#define MAX_PROBES 1350
#define RESEND_GAP (20 * G_TIME_SPAN_SECOND)
/* OpenCode 1 goes on reporting an abort after the turn has ended, which must not be taken for news of the next. */
#define ABORT_GAP G_TIME_SPAN_SECOND
#define MAX_FAILED_SENDS 5

typedef enum
{
  PHASE_RUNNING,  /* The agent is in the turn. */
  PHASE_ABORTING, /* It is being made to end the turn, which it sat in. */
  PHASE_ENDED,
  PHASE_SENDING,
  PHASE_OVER,
} Phase;

struct _SkerryResumption
{
  GObject parent_instance;

  SkerryAgent *agent;
  SkerryChatSession *session;
  SkerryBudget *budget;
  SkerryWakeWatch *wake_watch;
  GCancellable *cancellable;
  GSource *timer;
  gboolean holds_session;

  Phase phase;
  SkerryChatWait wait;
  char *address;
  char *step_id; /* The agent's last message as the wait began. */
  gint64 step_time;
  gboolean saw_ending; /* That message is known to have ended the turn. */
  guint count;

  gboolean hurried;
  gboolean asking;  /* A probe, or the request to abort, is under way. */
  gboolean cleared; /* The provider has been reached, or the budget has room. */
  SkerryClaim claim;
  gboolean has_claim;
  gboolean refused;
  SkerryUnit unit; /* Of the limit that was reached. */
  gboolean follows_network;
  guint probes;
  guint failed_sends;
  gint64 next_try; /* On the monotonic clock. */
};

G_DEFINE_FINAL_TYPE (SkerryResumption, skerry_resumption, G_TYPE_OBJECT)

static guint changed_signal;

static SkerryChatHistory *
get_history (SkerryResumption *self)
{
  return skerry_chat_session_get_history (self->session);
}

/* All that it does is done from the main loop, and never in the middle of one of the session's signals. */
static void
look_again (SkerryResumption *self)
{
  g_source_set_ready_time (self->timer, 0);
}

static void
look_again_in (SkerryResumption *self, gint64 span)
{
  g_source_set_ready_time (self->timer, g_get_monotonic_time () + MIN (span, LONGEST_TIMER));
}

static SkerryStake
get_stake (gpointer data)
{
  SkerryResumption *self = data;
  SkerryStake stake = { 0 };

  stake.amounts[self->unit] = G_MINDOUBLE;
  return stake;
}

static void
admitted_cb (gpointer data)
{
  SkerryResumption *self = data;

  self->has_claim = FALSE;
  self->cleared = TRUE;
  look_again (self);
}

/* The user has stopped what waits. */
static void
refused_cb (gpointer data, const char *reason)
{
  SkerryResumption *self = data;

  self->has_claim = FALSE;
  self->refused = TRUE;
  look_again (self);
}

/* It stands in the budget's line as a held request would, so that the user is offered Add and Stop. */
static void
claim (SkerryResumption *self)
{
  self->claim = (SkerryClaim){ TRUE, get_stake, admitted_cb, refused_cb, self };
  self->has_claim = TRUE;
  skerry_budget_claim (self->budget, &self->claim);
}

static void
withdraw (SkerryResumption *self)
{
  gboolean had_claim = self->has_claim;

  self->has_claim = FALSE;
  if (had_claim)
    skerry_budget_withdraw (self->budget, &self->claim);
}

static void
publish (SkerryResumption *self)
{
  g_autoptr (SkerryResumption) kept = g_object_ref (self);
  /* While the budget holds requests, it cannot be told whose they are. The sandbox as a whole shows as waiting. */
  gboolean is_shown = self->phase != PHASE_SENDING && self->phase != PHASE_OVER &&
                      (self->phase != PHASE_RUNNING || self->wait.reason != SKERRY_WAIT_BUDGET);

  look_again (self);
  skerry_chat_session_set_wait (self->session, is_shown ? self->wait : (SkerryChatWait){ 0 });
  g_signal_emit (kept, changed_signal, 0);
  if (self->phase != PHASE_ENDED)
    withdraw (self);
}

void
skerry_resumption_end (SkerryResumption *self)
{
  self->phase = PHASE_OVER;
  publish (self);
}

static void
give_up (SkerryResumption *self, const char *why)
{
  /* After a restart of Skerry, the session may have no notice of the failure. */
  skerry_chat_session_set_notice (self->session, skerry_chat_notice_new_failure (0, why));
  skerry_resumption_end (self);
}

/* The session may have been prompted, resumed or aborted while Skerry was not looking. */
static gboolean
is_still_wanted (SkerryResumption *self)
{
  SkerryChatMessage *step = skerry_chat_history_get_last_step (get_history (self));

  if (step == NULL || skerry_chat_history_has_prompt_after (get_history (self), self->step_time))
    return FALSE;
  return skerry_chat_message_get_error (step) != NULL ||
         (self->saw_ending && g_strcmp0 (skerry_chat_message_get_id (step), self->step_id) == 0);
}

static void
note_probe (SkerryResumption *self, gboolean reachable)
{
  self->cleared = reachable;
  self->next_try = reachable || self->hurried
                       ? 0
                       : g_get_monotonic_time () + (FIRST_PROBE_GAP << MIN (self->probes, PROBE_DOUBLINGS));
  self->probes++;
  look_again (self);
}

static void
probed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) connection = skerry_dial_finish (result, &error);
  SkerryResumption *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  self->asking = FALSE;
  note_probe (self, connection != NULL);
}

static void
network_changed_cb (SkerryResumption *self)
{
  self->next_try = 0;
  look_again (self);
}

/* A connection costs nothing, whereas each prompt stays in the session's history. */
static void
probe (SkerryResumption *self)
{
  GNetworkMonitor *monitor = g_network_monitor_get_default ();

  if (!self->follows_network)
    g_signal_connect_object (monitor, "network-changed", G_CALLBACK (network_changed_cb), self, G_CONNECT_SWAPPED);
  self->follows_network = TRUE;
  self->asking = self->address != NULL;
  if (self->address != NULL)
    skerry_dial_url_async (self->address, self->cancellable, probed_cb, self);
  else
    note_probe (self, g_network_monitor_get_network_available (monitor));
}

/* For the model, so not translated. */
static const char *
get_note (SkerryWait reason)
{
#define GO_ON " Go on with the user's last request from where you stopped, and do not repeat what is done."
  if (reason == SKERRY_WAIT_BUDGET)
    return "Your work was interrupted because the budget was used up, and there is now more." GO_ON;
  if (reason == SKERRY_WAIT_RATE_LIMIT)
    return "Your work was interrupted by the model provider's rate limit." GO_ON;
  return "Your work was interrupted because the model provider could not be reached." GO_ON;
#undef GO_ON
}

static void
sent_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryResumption *self = user_data;

  skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  if (skerry_is_cancelled (error))
    return;
  if (self->phase == PHASE_ENDED && ++self->failed_sends >= MAX_FAILED_SENDS)
    give_up (self, error != NULL ? error->message : NULL);
}

static void
resume (SkerryResumption *self)
{
  SkerryChatPrompt prompt = { .text = "", .note = get_note (self->wait.reason) };

  g_debug ("Resuming a turn that waited for: %s", skerry_wait_to_string (self->wait.reason));
  self->phase = PHASE_SENDING;
  self->hurried = FALSE;
  self->next_try = g_get_monotonic_time () + RESEND_GAP;
  skerry_agent_send_async (self->agent, self->session, &prompt, self->cancellable, sent_cb, self);
  /* Without a model, it fails before the session turns busy. */
  if (self->phase == PHASE_SENDING && !skerry_chat_session_get_busy (self->session))
    self->phase = PHASE_ENDED;
  publish (self);
}

static void
advance_ended (SkerryResumption *self)
{
  gint64 left =
      MAX (self->hurried ? 0 : self->wait.until - g_get_real_time (), self->next_try - g_get_monotonic_time ());
  gboolean needs_probe = self->wait.reason == SKERRY_WAIT_NETWORK && !self->cleared && !self->hurried;
  gboolean needs_room = self->wait.reason == SKERRY_WAIT_BUDGET && !self->cleared && !self->hurried;

  if (!is_still_wanted (self))
    skerry_resumption_end (self);
  else if (self->refused || (needs_probe && self->probes >= MAX_PROBES))
    give_up (self, NULL);
  else if (left > 0)
    look_again_in (self, left);
  else if (needs_probe)
    probe (self);
  else if (!needs_room)
    resume (self);
  else if (!self->has_claim)
    claim (self);
}

static void
aborted_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryResumption *self = user_data;

  skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  if (skerry_is_cancelled (error))
    return;
  self->asking = FALSE;
  self->next_try = g_get_monotonic_time () + ABORT_GAP;
  if (error != NULL && self->phase == PHASE_ABORTING)
    {
      self->phase = PHASE_RUNNING;
      self->hurried = FALSE;
      self->wait.until = MAX (self->wait.until, g_get_real_time ());
    }
  look_again (self);
}

static void
advance_running (SkerryResumption *self)
{
  gint64 left = self->wait.until + OVERDUE - g_get_real_time ();

  if (!skerry_wait_ends_by_itself (self->wait.reason))
    return;
  if (!self->hurried && left > 0)
    {
      look_again_in (self, left);
      return;
    }

  self->phase = PHASE_ABORTING;
  self->asking = TRUE;
  skerry_agent_interrupt_async (self->agent, self->session, self->cancellable, aborted_cb, self);
}

static gboolean
advance_cb (gpointer data)
{
  g_autoptr (SkerryResumption) self = g_object_ref (data);

  g_source_set_ready_time (self->timer, -1);
  if (self->phase == PHASE_OVER || !skerry_agent_get_ready (self->agent))
    return G_SOURCE_CONTINUE;
  if (!self->holds_session && self->phase == PHASE_ENDED)
    {
      self->holds_session = TRUE;
      skerry_agent_hold_session (self->agent, self->session);
    }

  if (self->phase == PHASE_RUNNING)
    advance_running (self);
  else if (self->phase == PHASE_ENDED && !self->asking && skerry_chat_session_get_loaded (self->session))
    advance_ended (self);
  return G_SOURCE_CONTINUE;
}

static void
session_changed_cb (SkerryResumption *self)
{
  if (self->phase == PHASE_OVER)
    return;
  if (skerry_chat_session_get_deleted (self->session) ||
      (self->phase == PHASE_ENDED && skerry_chat_session_get_busy (self->session)))
    {
      g_autoptr (SkerryChatSession) session = g_object_ref (self->session);

      skerry_resumption_end (self);
      skerry_chat_session_set_repeat (session, NULL);
    }
  else if (self->phase == PHASE_SENDING && skerry_chat_session_get_in_turn (self->session))
    {
      self->phase = PHASE_RUNNING;
      self->count++;
      self->failed_sends = 0;
      skerry_resumption_stop_waiting (self);
    }
  else
    look_again (self);
}

static void
mark_step (SkerryResumption *self)
{
  SkerryChatMessage *step = skerry_chat_history_get_last_step (get_history (self));

  skerry_take_string (&self->step_id, step != NULL ? g_strdup (skerry_chat_message_get_id (step)) : NULL);
  self->step_time =
      step != NULL ? skerry_chat_message_get_created (step) : skerry_chat_session_get_updated (self->session);
  self->saw_ending = self->phase == PHASE_ENDED;
}

/* OpenCode 1 reports an abort during its pause as a step that ended well, with no text. */
static gboolean
has_replied (SkerryResumption *self)
{
  SkerryChatMessage *step = skerry_chat_history_get_last_step (get_history (self));
  g_autoptr (GString) text = g_string_new (NULL);

  if (step == NULL || !skerry_chat_message_get_complete (step) || skerry_chat_message_get_error (step) != NULL)
    return FALSE;
  skerry_chat_message_append_text (step, text);
  return text->len > 0;
}

gboolean
skerry_resumption_claim_ending (SkerryResumption *self)
{
  /* The agent may have finished by itself just before it was asked to stop. */
  gboolean aborted = self->phase == PHASE_ABORTING && !has_replied (self);

  if (!aborted && self->phase != PHASE_SENDING)
    return FALSE;
  self->phase = PHASE_ENDED;
  if (aborted)
    mark_step (self);
  publish (self);
  return TRUE;
}

guint
skerry_resumption_count (SkerryResumption *self)
{
  GListModel *messages = skerry_chat_session_get_messages (self->session);
  SkerryChatMessage *last = skerry_chat_history_get_last_step (get_history (self));

  for (guint i = 0; i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      if (message != last && !skerry_chat_message_get_from_user (message) &&
          skerry_chat_message_get_error (message) == NULL &&
          skerry_chat_message_get_created (message) > self->step_time &&
          g_strcmp0 (skerry_chat_message_get_id (message), self->step_id) != 0)
        return 0;
    }
  return self->count;
}

void
skerry_resumption_wait (SkerryResumption *self, SkerryChatWait wait, const char *address)
{
  gboolean running = skerry_chat_session_get_busy (self->session);

  if (running && (self->phase != PHASE_RUNNING || (wait.reason == self->wait.reason && wait.until == self->wait.until)))
    return;
  self->count = skerry_resumption_count (self);
  self->phase = running ? PHASE_RUNNING : PHASE_ENDED;
  if (self->wait.reason != wait.reason || skerry_budget_get_state (self->budget) == SKERRY_BUDGET_REACHED)
    self->unit = skerry_budget_get_nearest (self->budget).unit;
  self->wait = wait;
  self->hurried = self->cleared = FALSE;
  self->probes = 0;
  self->next_try = 0;
  skerry_take_string (&self->address, g_strdup (address));
  mark_step (self);
  publish (self);
}

void
skerry_resumption_stop_waiting (SkerryResumption *self)
{
  if (self->phase != PHASE_RUNNING || self->wait.reason == SKERRY_WAIT_NONE)
    return;
  self->wait = (SkerryChatWait){ 0 };
  self->hurried = FALSE;
  publish (self);
}

void
skerry_resumption_hurry (SkerryResumption *self)
{
  self->hurried = TRUE;
  self->next_try = 0;
  look_again (self);
}

gboolean
skerry_resumption_is_over (SkerryResumption *self)
{
  return self->phase == PHASE_OVER;
}

SkerryWait
skerry_resumption_get_reason (SkerryResumption *self)
{
  return self->wait.reason;
}

JsonObject *
skerry_resumption_to_json (SkerryResumption *self)
{
  if (self->phase == PHASE_OVER || self->wait.reason == SKERRY_WAIT_NONE)
    return NULL;
  return skerry_json_new ("reason", skerry_json_string (skerry_wait_to_string (self->wait.reason)), "until",
                          skerry_json_int (self->wait.until), "address", skerry_json_string (self->address), "step",
                          skerry_json_string (self->step_id), "stepTime", skerry_json_int (self->step_time), "ended",
                          skerry_json_boolean (self->saw_ending), "count", skerry_json_int (self->count), "tokens",
                          skerry_json_boolean (self->unit == SKERRY_UNIT_TOKENS), NULL);
}

static void
restore (SkerryResumption *self, JsonObject *stored)
{
  self->wait.reason = skerry_wait_from_string (skerry_json_get_string (stored, "reason"));
  self->wait.until = CLAMP (skerry_json_get_int (stored, "until", 0), 0, G_MAXINT64 / 2);
  self->address = g_strdup (skerry_json_get_string (stored, "address"));
  self->step_id = g_strdup (skerry_json_get_string (stored, "step"));
  self->step_time = skerry_json_get_int (stored, "stepTime", 0);
  self->saw_ending = skerry_json_get_boolean (stored, "ended", FALSE);
  self->count = (guint) skerry_json_get_int (stored, "count", 0);
  self->unit = skerry_json_get_boolean (stored, "tokens", FALSE) ? SKERRY_UNIT_TOKENS : SKERRY_UNIT_DOLLARS;

  if (!skerry_chat_session_get_busy (self->session))
    self->phase = PHASE_ENDED;
  /* Somebody has begun another turn. */
  else if (self->saw_ending)
    self->wait = (SkerryChatWait){ 0 };
  publish (self);
}

static void
skerry_resumption_finalize (GObject *object)
{
  SkerryResumption *self = SKERRY_RESUMPTION (object);

  withdraw (self);
  g_source_destroy (self->timer);
  g_source_unref (self->timer);
  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  if (self->holds_session)
    skerry_agent_release_session (self->agent, self->session);
  g_object_unref (self->wake_watch);
  g_object_unref (self->budget);
  g_object_unref (self->session);
  g_object_unref (self->agent);
  g_free (self->address);
  g_free (self->step_id);
  G_OBJECT_CLASS (skerry_resumption_parent_class)->finalize (object);
}

static void
skerry_resumption_class_init (SkerryResumptionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_resumption_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static gboolean
dispatch_timer (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return callback (user_data);
}

static void
skerry_resumption_init (SkerryResumption *self)
{
  static GSourceFuncs timer_funcs = { .dispatch = dispatch_timer };

  self->cancellable = g_cancellable_new ();
  self->wake_watch = skerry_wake_watch_obtain ();
  self->timer = g_source_new (&timer_funcs, sizeof (GSource));
  g_source_set_callback (self->timer, advance_cb, self, NULL);
  g_source_attach (self->timer, NULL);
  g_signal_connect_object (self->wake_watch, "woke", G_CALLBACK (network_changed_cb), self, G_CONNECT_SWAPPED);
}

SkerryResumption *
skerry_resumption_new (SkerryAgent *agent, SkerryChatSession *session, SkerryBudget *budget, JsonObject *stored)
{
  SkerryResumption *self = g_object_new (SKERRY_TYPE_RESUMPTION, NULL);

  self->agent = g_object_ref (agent);
  self->session = g_object_ref (session);
  self->budget = g_object_ref (budget);
  if (stored != NULL)
    restore (self, stored);
  g_signal_connect_object (session, "changed", G_CALLBACK (session_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (agent, "notify::ready", G_CALLBACK (look_again), self, G_CONNECT_SWAPPED);
  return self;
}
