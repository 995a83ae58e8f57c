#include "sandboxes/skerry-supervisor.h"

#include "agent/turns/skerry-host-news.h"
#include "agent/turns/skerry-repeat-watch.h"

struct _SkerrySupervisor
{
  GObject parent_instance;

  SkerryStore *store;
  char *sandbox_id;
  SkerryBudget *budget;
  SkerryResumer *resumer;
  SkerryTeller *teller;
  SkerryWait waiting;

  /* NULL until there is an agent. */
  SkerryAgent *agent;
  SkerryGuard *guard;
  SkerryHostNews *host_news;
};

G_DEFINE_FINAL_TYPE (SkerrySupervisor, skerry_supervisor, G_TYPE_OBJECT)

static guint changed_signal;

static SkerryWait
find_turn_wait (SkerrySupervisor *self)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (self->agent));
  SkerryWait found = SKERRY_WAIT_NONE;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);
      SkerryWait reason = skerry_chat_session_get_wait (session).reason;

      if (reason != SKERRY_WAIT_NONE && (found == SKERRY_WAIT_NONE || reason < found))
        found = reason;
    }
  return found;
}

static gboolean
holds_connection (SkerrySupervisor *self)
{
  GListModel *asks = skerry_guard_get_asks (self->guard);

  for (guint i = 0; i < g_list_model_get_n_items (asks); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (asks, i);

      if (skerry_host_visit_get_verdict (visit) == SKERRY_VERDICT_WAITING)
        return TRUE;
    }
  return FALSE;
}

static SkerryWait
find_wait (SkerrySupervisor *self)
{
  if (self->agent == NULL)
    return SKERRY_WAIT_NONE;
  if (skerry_agent_get_activity (self->agent) == SKERRY_AGENT_WAITING)
    return SKERRY_WAIT_USER;
  if (skerry_budget_get_waiting (self->budget))
    return SKERRY_WAIT_BUDGET;

  SkerryWait turn = find_turn_wait (self);

  if (turn != SKERRY_WAIT_NONE)
    return turn;
  /* A question stays after its connections have given up, and an agent that works on meanwhile is not waiting. */
  if (holds_connection (self) ||
      (!skerry_agent_get_busy (self->agent) && g_list_model_get_n_items (skerry_guard_get_asks (self->guard)) > 0))
    return SKERRY_WAIT_HOST;
  return SKERRY_WAIT_NONE;
}

static void
update (SkerrySupervisor *self)
{
  SkerryWait waiting = find_wait (self);

  if (waiting == self->waiting)
    return;
  self->waiting = waiting;
  g_signal_emit (self, changed_signal, 0);
}

static void
follow (SkerrySupervisor *self, gpointer object, const char *signal)
{
  g_signal_connect_object (object, signal, G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

void
skerry_supervisor_set_agent (SkerrySupervisor *self, SkerryAgent *agent, SkerryGuard *guard)
{
  if (self->guard == NULL)
    {
      self->guard = g_object_ref (guard);
      self->host_news = skerry_host_news_new (self->store, self->sandbox_id, guard, self->teller);
      follow (self, guard, "judged");
      follow (self, skerry_guard_get_asks (guard), "items-changed");
    }

  g_set_object (&self->agent, agent);
  skerry_repeat_watch_attach (skerry_agent_get_state (agent));
  skerry_resumer_set_agent (self->resumer, agent);
  skerry_teller_set_agent (self->teller, agent);
  skerry_host_news_set_agent (self->host_news, agent);
  follow (self, agent, "notify::activity");
  follow (self, skerry_agent_get_state (agent), "changed");
  update (self);
}

SkerryResumer *
skerry_supervisor_get_resumer (SkerrySupervisor *self)
{
  return self->resumer;
}

SkerryTeller *
skerry_supervisor_get_teller (SkerrySupervisor *self)
{
  return self->teller;
}

SkerryWait
skerry_supervisor_get_waiting (SkerrySupervisor *self)
{
  return self->waiting;
}

gboolean
skerry_supervisor_has_waiting_turn (SkerrySupervisor *self)
{
  return self->agent != NULL && find_turn_wait (self) != SKERRY_WAIT_NONE;
}

static void
skerry_supervisor_finalize (GObject *object)
{
  SkerrySupervisor *self = SKERRY_SUPERVISOR (object);

  g_clear_object (&self->host_news);
  g_object_unref (self->teller);
  g_object_unref (self->resumer);
  g_clear_object (&self->guard);
  g_clear_object (&self->agent);
  g_object_unref (self->budget);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_supervisor_parent_class)->finalize (object);
}

static void
skerry_supervisor_class_init (SkerrySupervisorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_supervisor_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_supervisor_init (SkerrySupervisor *self)
{
}

SkerrySupervisor *
skerry_supervisor_new (SkerryStore *store, const char *sandbox_id, SkerryModelReport *report, SkerryBudget *budget)
{
  SkerrySupervisor *self = g_object_new (SKERRY_TYPE_SUPERVISOR, NULL);

  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  self->budget = g_object_ref (budget);
  self->resumer = skerry_resumer_new (store, sandbox_id, report, budget);
  self->teller = skerry_teller_new (store, sandbox_id);
  follow (self, budget, "notify::waiting");
  return self;
}
