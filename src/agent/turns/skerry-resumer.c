#include "config.h"

#include "agent/turns/skerry-resumer.h"

#include <glib/gi18n.h>

#include "agent/turns/skerry-resumption.h"
#include "agent/turns/skerry-wait-rules.h"
#include "base/skerry-json.h"
#include "gateway/providers/skerry-account.h"
#include "net/skerry-wake-watch.h"
#include "store/skerry-sandbox-kinds.h"

/* A failure at the gateway, or a suspend, explains only a turn that fails soon after. */
#define FAILURE_SPAN G_TIME_SPAN_MINUTE
#define WAKE_SPAN (10 * G_TIME_SPAN_MINUTE)
/* A turn that fails again after this many resumptions is pointed out. */
#define REPEATED_RESUMPTIONS 3

typedef struct
{
  SkerryModelResult result;
  gint64 heard; /* On the monotonic clock, since the agent's news may come only after a suspend. */
} Failure;

struct _SkerryResumer
{
  GObject parent_instance;

  SkerryStore *store;
  char *sandbox_id;
  SkerryModelReport *report;
  SkerryBudget *budget;
  SkerryWakeWatch *wake_watch;
  gint64 woke;
  GHashTable *addresses; /* By provider. */
  GHashTable *failures;  /* The latest Failure, by provider. */

  SkerryAgent *agent;
  gboolean restored;
  GHashTable *resumptions; /* By session. */
  GHashTable *stopped;     /* The sessions whose turn the user has asked to end. */
  GHashTable *retrying;    /* Those whose agent sits out a long pause, sub-agents' included. */
};

G_DEFINE_FINAL_TYPE (SkerryResumer, skerry_resumer, G_TYPE_OBJECT)

static void
resumption_changed_cb (SkerryResumer *self)
{
  g_autoptr (JsonObject) record = json_object_new ();
  g_autoptr (GPtrArray) over = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter iter;
  gpointer session;
  gpointer resumption;

  for (g_hash_table_iter_init (&iter, self->resumptions); g_hash_table_iter_next (&iter, &session, &resumption);)
    {
      JsonObject *stored = skerry_resumption_to_json (resumption);

      if (stored != NULL)
        json_object_set_object_member (record, skerry_chat_session_get_id (session), stored);
      if (!skerry_resumption_is_over (resumption))
        continue;
      /* Freeing one emits the session's signals, whose handlers may come back to the table. */
      g_ptr_array_add (over, resumption);
      g_hash_table_iter_steal (&iter);
    }
  skerry_store_put_async (self->store, SKERRY_RESUMPTIONS_KIND, self->sandbox_id,
                          json_object_get_size (record) > 0 ? record : NULL, NULL, NULL);
}

static SkerryResumption *
ensure_resumption (SkerryResumer *self, SkerryChatSession *session, JsonObject *stored)
{
  SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, session);

  if (resumption != NULL)
    return resumption;
  resumption = skerry_resumption_new (self->agent, session, self->budget, stored);
  g_hash_table_insert (self->resumptions, session, resumption);
  g_signal_connect_object (resumption, "changed", G_CALLBACK (resumption_changed_cb), self, G_CONNECT_SWAPPED);
  return resumption;
}

static const SkerryChatModel *
find_model (SkerryResumer *self, SkerryChatSession *session)
{
  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (skerry_agent_get_state (self->agent));

  return skerry_chat_catalog_find_model (catalog, skerry_chat_session_get_turn_model (session)
                                                      ?: skerry_chat_session_get_model (session));
}

static gboolean
has_lost_network (SkerryResumer *self)
{
  return (self->woke != 0 && g_get_monotonic_time () < self->woke + WAKE_SPAN) ||
         !g_network_monitor_get_network_available (g_network_monitor_get_default ());
}

static SkerryTurnFailure
describe_failure (SkerryResumer *self, SkerryChatSession *session)
{
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (session);
  const SkerryChatModel *model = find_model (self, session);
  const Failure *failure = model != NULL ? g_hash_table_lookup (self->failures, model->provider) : NULL;
  SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, session);

  return (SkerryTurnFailure){
    .notice = notice,
    .result = failure != NULL && g_get_monotonic_time () < failure->heard + FAILURE_SPAN ? &failure->result : NULL,
    .was_held = resumption != NULL && skerry_resumption_get_reason (resumption) == SKERRY_WAIT_BUDGET,
    .lost_network =
        notice != NULL && notice->failed && model != NULL && model->signed_in_inside && has_lost_network (self),
    .resumptions = resumption != NULL ? skerry_resumption_count (resumption) : 0,
    .now = g_get_real_time (),
  };
}

static void
turn_ended_cb (SkerryResumer *self, SkerryChatSession *session)
{
  SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, session);
  gboolean stopped = g_hash_table_remove (self->stopped, session);

  if (skerry_chat_session_get_parent_id (session) != NULL ||
      (resumption != NULL && skerry_resumption_claim_ending (resumption)))
    return;

  const SkerryChatModel *model = find_model (self, session);
  SkerryTurnFailure failure = describe_failure (self, session);
  SkerryChatWait wait = skerry_wait_for_failure (&failure);

  if (stopped || model == NULL || wait.reason == SKERRY_WAIT_NONE)
    {
      if (resumption != NULL)
        skerry_resumption_end (resumption);
      return;
    }

  skerry_resumption_wait (ensure_resumption (self, session, NULL), wait,
                          g_hash_table_lookup (self->addresses, model->provider));
  if (failure.resumptions == REPEATED_RESUMPTIONS)
    skerry_chat_session_set_repeat (session, _ ("The model keeps failing each time that the turn goes on."));
  else if (failure.resumptions == 0)
    skerry_chat_session_set_repeat (session, NULL);
}

static void
stop_sitting_out (SkerryResumer *self, SkerryChatSession *root)
{
  SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, root);

  if (resumption != NULL && skerry_wait_ends_by_itself (skerry_resumption_get_reason (resumption)))
    skerry_resumption_stop_waiting (resumption);
}

static void
session_changed_cb (SkerryResumer *self, SkerryChatSession *session)
{
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (session);
  SkerryChatSession *root =
      skerry_chat_state_find_root (skerry_agent_get_state (self->agent), skerry_chat_session_get_id (session));

  if (root == NULL)
    {
      g_hash_table_remove (self->stopped, session);
      g_hash_table_remove (self->retrying, session);
    }
  else if (notice == NULL || !notice->retrying)
    {
      if (g_hash_table_remove (self->retrying, session))
        stop_sitting_out (self, root);
    }
  else if (!g_hash_table_contains (self->retrying, session) && !g_hash_table_contains (self->stopped, root))
    {
      SkerryTurnFailure failure = describe_failure (self, session);
      SkerryChatWait wait = skerry_wait_for_retry (&failure);

      if (wait.reason == SKERRY_WAIT_NONE || !skerry_chat_session_get_in_turn (root))
        return;
      g_hash_table_add (self->retrying, g_object_ref (session));
      skerry_resumption_wait (ensure_resumption (self, root, NULL), wait, NULL);
    }
}

static void
session_added_cb (SkerryResumer *self, SkerryChatSession *session)
{
  g_signal_connect_object (session, "turn-ended", G_CALLBACK (turn_ended_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "changed", G_CALLBACK (session_changed_cb), self, G_CONNECT_SWAPPED);
}

/* The turn may fail for a reason of its own before the agent hears that it is to end. */
static void
stop_session (SkerryResumer *self, SkerryChatSession *session)
{
  g_autoptr (SkerryResumption) resumption = g_hash_table_lookup (self->resumptions, session);

  if (skerry_chat_session_get_busy (session))
    g_hash_table_add (self->stopped, g_object_ref (session));
  if (resumption == NULL)
    return;
  g_object_ref (resumption);
  /* OpenCode 1 does not report an abort that comes during its pause. */
  if (skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE)
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_aborted ());
  skerry_resumption_end (resumption);
}

static GPtrArray *
dup_sessions (SkerryResumer *self)
{
  if (self->agent == NULL)
    return g_ptr_array_new ();
  return skerry_chat_state_dup_all_sessions (skerry_agent_get_state (self->agent));
}

/* A turn whose request is held is noted before it fails, since it fails if Skerry ends. */
static void
follow_budget (SkerryResumer *self)
{
  gboolean holds = skerry_budget_get_waiting (self->budget);

  if (!self->restored)
    return;
  if (!holds &&
      (g_hash_table_size (self->resumptions) == 0 || skerry_budget_get_state (self->budget) == SKERRY_BUDGET_REACHED))
    return;

  g_autoptr (GPtrArray) sessions = dup_sessions (self);

  for (guint i = 0; i < sessions->len; i++)
    {
      SkerryChatSession *session = sessions->pdata[i];
      SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, session);

      if (!skerry_chat_session_get_in_turn (session) || skerry_chat_session_get_parent_id (session) != NULL ||
          g_hash_table_contains (self->stopped, session))
        continue;
      if (holds && skerry_chat_session_get_wait (session).reason == SKERRY_WAIT_NONE)
        skerry_resumption_wait (ensure_resumption (self, session, NULL), (SkerryChatWait){ SKERRY_WAIT_BUDGET }, NULL);
      else if (!holds && resumption != NULL && skerry_resumption_get_reason (resumption) == SKERRY_WAIT_BUDGET)
        skerry_resumption_stop_waiting (resumption);
    }
}

static void
budget_stopped_cb (SkerryResumer *self)
{
  g_autoptr (GPtrArray) sessions = dup_sessions (self);

  for (guint i = 0; i < sessions->len; i++)
    {
      SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, sessions->pdata[i]);

      if (resumption != NULL && skerry_resumption_get_reason (resumption) == SKERRY_WAIT_BUDGET)
        stop_session (self, sessions->pdata[i]);
    }
}

static void
report_changed_cb (SkerryResumer *self)
{
  const SkerryModelResult *result = skerry_model_report_get_last (self->report);

  if (result->outcome != SKERRY_MODEL_ANSWERED)
    {
      Failure failure = { *result, g_get_monotonic_time () };

      failure.result.provider = NULL;
      g_hash_table_insert (self->failures, g_strdup (result->provider), g_memdup2 (&failure, sizeof failure));
      return;
    }
  if (g_hash_table_size (self->resumptions) == 0 || g_hash_table_size (self->retrying) > 0)
    return;

  /* An agent does not tell a new Skerry that it sits out a pause, and so neither that it has stopped. */
  g_autoptr (GPtrArray) sessions = dup_sessions (self);

  for (guint i = 0; i < sessions->len; i++)
    stop_sitting_out (self, sessions->pdata[i]);
}

static void
ready_changed_cb (SkerryResumer *self)
{
  if (self->restored || !skerry_agent_get_ready (self->agent))
    return;

  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_RESUMPTIONS_KIND, self->sandbox_id);
  g_autoptr (GList) ids = record != NULL ? json_object_get_members (record) : NULL;

  self->restored = TRUE;
  for (GList *id = ids; id != NULL; id = id->next)
    {
      SkerryChatSession *session = skerry_chat_state_find_session (skerry_agent_get_state (self->agent), id->data);
      JsonObject *stored = skerry_json_get_object (record, id->data);

      if (session != NULL && skerry_wait_from_string (skerry_json_get_string (stored, "reason")) != SKERRY_WAIT_NONE)
        ensure_resumption (self, session, stored);
    }
  if (record != NULL)
    resumption_changed_cb (self);
  follow_budget (self);
}

gboolean
skerry_resumer_hurry (SkerryResumer *self, SkerryChatSession *session)
{
  SkerryResumption *resumption = g_hash_table_lookup (self->resumptions, session);

  if (resumption == NULL || skerry_chat_session_get_wait (session).reason == SKERRY_WAIT_NONE)
    return FALSE;
  skerry_resumption_hurry (resumption);
  return TRUE;
}

void
skerry_resumer_give_up (SkerryResumer *self)
{
  g_autoptr (GPtrArray) sessions = dup_sessions (self);

  for (guint i = 0; i < sessions->len; i++)
    stop_session (self, sessions->pdata[i]);
  if (skerry_store_contains (self->store, SKERRY_RESUMPTIONS_KIND, self->sandbox_id))
    skerry_store_put_async (self->store, SKERRY_RESUMPTIONS_KIND, self->sandbox_id, NULL, NULL, NULL);
}

void
skerry_resumer_set_accounts (SkerryResumer *self, GPtrArray *accounts)
{
  g_hash_table_remove_all (self->addresses);
  for (guint i = 0; i < accounts->len; i++)
    {
      const SkerryAccount *account = accounts->pdata[i];

      g_hash_table_insert (self->addresses, g_strdup (account->id), g_strdup (skerry_account_get_base_url (account)));
    }
}

static void
leave_agent (SkerryResumer *self)
{
  g_autoptr (GPtrArray) sessions = dup_sessions (self);

  if (self->agent == NULL)
    return;
  for (guint i = 0; i < sessions->len; i++)
    g_signal_handlers_disconnect_by_data (sessions->pdata[i], self);
  g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
  g_signal_handlers_disconnect_by_data (self->agent, self);
  self->restored = FALSE;
  g_hash_table_remove_all (self->resumptions);
  g_hash_table_remove_all (self->stopped);
  g_hash_table_remove_all (self->retrying);
  g_clear_object (&self->agent);
}

static void
woke_cb (SkerryResumer *self)
{
  self->woke = g_get_monotonic_time ();
}

void
skerry_resumer_set_agent (SkerryResumer *self, SkerryAgent *agent)
{
  leave_agent (self);
  self->agent = g_object_ref (agent);
  if (self->wake_watch == NULL)
    {
      self->wake_watch = skerry_wake_watch_obtain ();
      g_signal_connect_object (self->wake_watch, "woke", G_CALLBACK (woke_cb), self, G_CONNECT_SWAPPED);
    }
  g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (ready_changed_cb), self);
  g_signal_connect_swapped (agent, "notify::busy", G_CALLBACK (follow_budget), self);
  g_signal_connect_swapped (agent, "aborting", G_CALLBACK (stop_session), self);
  g_signal_connect_swapped (skerry_agent_get_state (agent), "session-added", G_CALLBACK (session_added_cb), self);
}

static void
skerry_resumer_finalize (GObject *object)
{
  SkerryResumer *self = SKERRY_RESUMER (object);

  leave_agent (self);
  g_hash_table_unref (self->addresses);
  g_hash_table_unref (self->failures);
  g_hash_table_unref (self->resumptions);
  g_hash_table_unref (self->stopped);
  g_hash_table_unref (self->retrying);
  g_clear_object (&self->wake_watch);
  g_object_unref (self->budget);
  g_object_unref (self->report);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_resumer_parent_class)->finalize (object);
}

static void
skerry_resumer_class_init (SkerryResumerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_resumer_finalize;
}

static void
skerry_resumer_init (SkerryResumer *self)
{
  self->addresses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->failures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->resumptions = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->stopped = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
  self->retrying = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
}

SkerryResumer *
skerry_resumer_new (SkerryStore *store, const char *sandbox_id, SkerryModelReport *report, SkerryBudget *budget)
{
  SkerryResumer *self = g_object_new (SKERRY_TYPE_RESUMER, NULL);

  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  self->report = g_object_ref (report);
  self->budget = g_object_ref (budget);
  g_signal_connect_object (report, "changed", G_CALLBACK (report_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (budget, "changed", G_CALLBACK (follow_budget), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (budget, "stopping", G_CALLBACK (budget_stopped_cb), self, G_CONNECT_SWAPPED);
  return self;
}
