#include "sandboxes/turns/skerry-turn-costs.h"

/* The gateway and the agent report over different streams, so a charge can come before the news of its turn. It waits
 * this long for that, or for as long as the agent is not ready. */
#define CHARGE_PATIENCE_MS 2000
#define MAX_WAITING_CHARGES 1000

struct _SkerryTurnCosts
{
  GObject parent_instance;

  SkerryTurnLog *log;
  SkerryAgent *agent;
  GArray *charges; /* The SkerryCharge that wait. Each owns its session's ID. */
  guint charge_timeout;
};

G_DEFINE_FINAL_TYPE (SkerryTurnCosts, skerry_turn_costs, G_TYPE_OBJECT)

/* The session's turn that was under way at @time, else the next, else NULL. */
static SkerryTurnRecord *
find_turn_at (const GPtrArray *turns, gint64 time)
{
  SkerryTurnRecord *found = NULL;

  for (guint i = turns != NULL ? turns->len : 0; i > 0; i--)
    {
      SkerryTurnRecord *record = turns->pdata[i - 1];

      if (record->outcome != SKERRY_TURN_OPEN && record->ended < time)
        break;
      found = record;
    }
  return found;
}

/* A request that names no session is from a program in the sandbox. With several turns open, nothing tells which of
 * them started that, so it counts only towards the sandbox's usage. */
static SkerryTurnRecord *
find_only_open_turn (SkerryTurnCosts *self, gint64 time)
{
  g_autoptr (GPtrArray) current = skerry_turn_log_dup_current (self->log);
  SkerryTurnRecord *found = NULL;

  for (guint i = 0; i < current->len; i++)
    {
      SkerryTurnRecord *record = current->pdata[i];

      if (record->outcome != SKERRY_TURN_OPEN || record->started > time)
        continue;
      if (found != NULL)
        return NULL;
      found = record;
    }
  return found;
}

/* Returns FALSE if @may_wait, and its turn may be one that has not been reported yet. */
static gboolean
book_charge (SkerryTurnCosts *self, const SkerryCharge *charge, gboolean may_wait)
{
  SkerryChatSession *root = self->agent != NULL
                                ? skerry_chat_state_find_root (skerry_agent_get_state (self->agent), charge->session_id)
                                : NULL;
  const char *session_id = root != NULL ? skerry_chat_session_get_id (root) : charge->session_id;
  SkerryTurnRecord *record = find_turn_at (skerry_turn_log_get_turns (self->log, session_id), charge->time);

  if (record == NULL && session_id != NULL && may_wait)
    return FALSE;
  if (record == NULL)
    record = skerry_turn_log_get_latest (self->log, session_id);
  if (record == NULL && root == NULL)
    record = find_only_open_turn (self, charge->time);
  if (record != NULL)
    {
      skerry_usage_add (&record->usage, &charge->usage);
      skerry_turn_log_update (self->log, record);
    }
  return TRUE;
}

static void book_charges (SkerryTurnCosts *self, gboolean may_wait);

static void
charges_due_cb (gpointer data)
{
  SkerryTurnCosts *self = data;

  self->charge_timeout = 0;
  if (self->agent != NULL && skerry_agent_get_ready (self->agent))
    book_charges (self, FALSE);
}

static void
book_charges (SkerryTurnCosts *self, gboolean may_wait)
{
  for (guint i = 0; i < self->charges->len;)
    if (book_charge (self, &g_array_index (self->charges, SkerryCharge, i), may_wait))
      g_array_remove_index (self->charges, i);
    else
      i++;

  if (self->charges->len == 0)
    g_clear_handle_id (&self->charge_timeout, g_source_remove);
  else if (self->charge_timeout == 0)
    self->charge_timeout = g_timeout_add_once (CHARGE_PATIENCE_MS, charges_due_cb, self);
}

static void
charged_cb (SkerryTurnCosts *self, const SkerryCharge *charge)
{
  SkerryCharge copy = *charge;

  copy.session_id = skerry_chat_id_is_valid (charge->session_id) ? g_strdup (charge->session_id) : NULL;
  g_array_append_val (self->charges, copy);
  book_charges (self, self->charges->len <= MAX_WAITING_CHARGES);
}

static void
try_again (SkerryTurnCosts *self)
{
  book_charges (self, TRUE);
}

static void
clear_charge (gpointer data)
{
  g_free ((char *) ((SkerryCharge *) data)->session_id);
}

void
skerry_turn_costs_set_agent (SkerryTurnCosts *self, SkerryAgent *agent)
{
  g_set_object (&self->agent, agent);
  g_signal_connect_object (agent, "notify::ready", G_CALLBACK (try_again), self, G_CONNECT_SWAPPED);
}

static void
skerry_turn_costs_finalize (GObject *object)
{
  SkerryTurnCosts *self = SKERRY_TURN_COSTS (object);

  book_charges (self, FALSE);
  g_array_unref (self->charges);
  g_clear_object (&self->agent);
  g_object_unref (self->log);
  G_OBJECT_CLASS (skerry_turn_costs_parent_class)->finalize (object);
}

static void
skerry_turn_costs_class_init (SkerryTurnCostsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_turn_costs_finalize;
}

static void
skerry_turn_costs_init (SkerryTurnCosts *self)
{
  self->charges = g_array_new (FALSE, FALSE, sizeof (SkerryCharge));
  g_array_set_clear_func (self->charges, clear_charge);
}

SkerryTurnCosts *
skerry_turn_costs_new (SkerryTurnLog *log, SkerryBudget *budget)
{
  SkerryTurnCosts *self = g_object_new (SKERRY_TYPE_TURN_COSTS, NULL);

  self->log = g_object_ref (log);
  g_signal_connect_object (log, "working", G_CALLBACK (try_again), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (budget, "charged", G_CALLBACK (charged_cb), self, G_CONNECT_SWAPPED);
  return self;
}
