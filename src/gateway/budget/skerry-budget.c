#include "config.h"

#include "gateway/budget/skerry-budget.h"

#include <glib/gi18n.h>

/* Each time this passes, one hang-up no longer counts as recent. */
#define HANG_UP_MEMORY (15 * G_TIME_SPAN_MINUTE)
#define MAX_MEMORY ((gssize) 256 * 1024 * 1024)

struct _SkerryBudget
{
  GObject parent_instance;

  SkerryLedger *ledger;
  char *account;
  char *sandbox_id;
  char *sandbox_name;
  SkerryLimits initial;

  GQueue line;
  gssize memory;
  gboolean is_stopped;
  gboolean has_met[SKERRY_N_UNITS]; /* A limit in the unit, which is still reached, has held or refused a request. */
  gint64 hang_ups_forgotten;        /* When the last recent one will have been, in monotonic time. */

  SkerryBudgetState state;
  gboolean waiting;
  SkerryUnit waiting_unit;
};

enum
{
  PROP_0,
  PROP_STATE,
  PROP_WAITING,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;
static guint charged_signal;
static guint stopping_signal;

G_DEFINE_FINAL_TYPE (SkerryBudget, skerry_budget, G_TYPE_OBJECT)

static void
skerry_budget_finalize (GObject *object)
{
  SkerryBudget *self = SKERRY_BUDGET (object);

  g_object_unref (self->ledger);
  g_free (self->account);
  g_free (self->sandbox_id);
  g_free (self->sandbox_name);
  G_OBJECT_CLASS (skerry_budget_parent_class)->finalize (object);
}

static void
skerry_budget_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryBudget *self = SKERRY_BUDGET (object);

  if (id == PROP_STATE)
    g_value_set_uint (value, self->state);
  else if (id == PROP_WAITING)
    g_value_set_boolean (value, self->waiting);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
skerry_budget_class_init (SkerryBudgetClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_budget_finalize;
  object_class->get_property = skerry_budget_get_property;
  properties[PROP_STATE] = g_param_spec_uint ("state", NULL, NULL, 0, SKERRY_BUDGET_REACHED, 0, flags);
  properties[PROP_WAITING] = g_param_spec_boolean ("waiting", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  charged_signal = g_signal_new ("charged", SKERRY_TYPE_BUDGET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                 G_TYPE_POINTER);
  stopping_signal =
      g_signal_new ("stopping", SKERRY_TYPE_BUDGET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_BUDGET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_budget_init (SkerryBudget *self)
{
}

SkerryGauge
skerry_budget_get_gauge (SkerryBudget *self, SkerryUnit unit, gboolean is_total)
{
  return skerry_ledger_get_gauge (self->ledger, is_total ? NULL : self->account, unit,
                                  is_total ? SKERRY_TOTAL_LIMITS : self->initial);
}

static double
get_fullness (const SkerryGauge *gauge)
{
  if (skerry_gauge_get_state (gauge) == SKERRY_BUDGET_REACHED)
    return 1;
  return isinf (gauge->allowed) ? -1 : gauge->used / gauge->allowed;
}

static SkerryGauge
get_fuller (SkerryBudget *self, SkerryUnit unit)
{
  SkerryGauge own = skerry_budget_get_gauge (self, unit, FALSE);
  SkerryGauge total = skerry_budget_get_gauge (self, unit, TRUE);

  return get_fullness (&total) > get_fullness (&own) ? total : own;
}

SkerryGauge
skerry_budget_get_nearest (SkerryBudget *self)
{
  SkerryGauge nearest = skerry_budget_get_gauge (self, SKERRY_UNIT_DOLLARS, FALSE);
  double most = -2;

  if (self->waiting)
    return get_fuller (self, self->waiting_unit);
  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      SkerryGauge gauge = get_fuller (self, unit);

      /* A sandbox with a local model has no reason to hear that the others' dollars are spent. */
      if ((self->has_met[unit] || skerry_budget_get_gauge (self, unit, FALSE).used > 0) && get_fullness (&gauge) > most)
        {
          nearest = gauge;
          most = get_fullness (&gauge);
        }
    }
  return nearest;
}

static char *
explain (SkerryBudget *self, const SkerryGauge *gauge)
{
  g_autofree char *allowed = skerry_format_amount (gauge->allowed, gauge->unit);
  gboolean is_plain =
      self->sandbox_name[strspn (self->sandbox_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")] == 0;
  g_autofree char *name = is_plain ? g_strdup (self->sandbox_name) : g_shell_quote (self->sandbox_name);
  g_autofree char *command = g_strdup_printf ("skerry budget %s --add", gauge->is_total ? "--all" : name);
  g_autofree char *cause = NULL;

  if (gauge->is_total)
    cause = g_strdup_printf (_ ("All sandboxes together have reached today’s budget of %s."), allowed);
  else
    cause = g_strdup_printf (_ ("This sandbox has reached today’s budget of %s."), allowed);
  /* Translators: The first %s is a sentence that says which budget was reached, and the second is a command. */
  return g_strdup_printf (
      _ ("%s It starts again at midnight. To go on sooner, add to it in Skerry, or run “%s” outside "
         "the sandbox."),
      cause, command);
}

static gboolean
find_reached (SkerryBudget *self, const SkerryStake *stake, SkerryGauge *gauge)
{
  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      *gauge = get_fuller (self, unit);
      if (stake->amounts[unit] > 0 && skerry_gauge_get_state (gauge) == SKERRY_BUDGET_REACHED)
        return TRUE;
    }
  return FALSE;
}

/* Once a request does not fit, it sets @is_full, so that smaller ones behind it cannot keep it out for ever. */
static gboolean
fits (SkerryBudget *self, const SkerryStake *stake, gboolean *is_full)
{
  gboolean fits = TRUE;

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    if (stake->amounts[unit] > 0)
      {
        SkerryGauge own = skerry_budget_get_gauge (self, unit, FALSE);
        SkerryGauge total = skerry_budget_get_gauge (self, unit, TRUE);

        is_full[unit] = is_full[unit] || !skerry_ledger_has_room (self->ledger, self->account, &own, stake) ||
                        !skerry_ledger_has_room (self->ledger, NULL, &total, stake);
        fits &= !is_full[unit];
      }
  return fits;
}

/* Whether any request is left held at a limit. */
static gboolean
move_line (SkerryBudget *self)
{
  gboolean is_full[SKERRY_N_UNITS] = { FALSE };
  gboolean waiting = FALSE;

  for (GList *link = self->line.head, *next; link != NULL; link = next)
    {
      SkerryClaim *claim = link->data;
      SkerryStake stake = claim->get_stake (claim->user_data);
      SkerryGauge gauge;

      next = link->next;
      if (!find_reached (self, &stake, &gauge))
        {
          if (fits (self, &stake, is_full))
            {
              g_queue_delete_link (&self->line, link);
              claim->admit (claim->user_data);
            }
          continue;
        }

      self->has_met[gauge.unit] = TRUE;
      if (claim->may_be_held && !self->is_stopped)
        {
          waiting = TRUE;
          self->waiting_unit = gauge.unit;
        }
      else
        {
          g_autofree char *reason = explain (self, &gauge);

          g_queue_delete_link (&self->line, link);
          claim->refuse (claim->user_data, reason);
        }
    }
  return waiting;
}

/* Whether a property has changed. */
static gboolean
review (SkerryBudget *self)
{
  gboolean was_waiting = self->waiting;
  SkerryBudgetState old_state = self->state;
  gboolean has_met = FALSE;

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      SkerryGauge gauge = get_fuller (self, unit);

      self->has_met[unit] &= skerry_gauge_get_state (&gauge) == SKERRY_BUDGET_REACHED;
      has_met |= self->has_met[unit];
    }
  self->is_stopped &= has_met;
  self->waiting = move_line (self);

  SkerryGauge nearest = skerry_budget_get_nearest (self);

  self->state = skerry_gauge_get_state (&nearest);
  g_object_freeze_notify (G_OBJECT (self));
  if (self->state != old_state)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATE]);
  if (self->waiting != was_waiting)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_WAITING]);
  g_object_thaw_notify (G_OBJECT (self));
  return self->state != old_state || self->waiting != was_waiting;
}

static void
update (SkerryBudget *self)
{
  if (review (self))
    g_signal_emit (self, changed_signal, 0);
}

static void
ledger_changed_cb (SkerryBudget *self)
{
  review (self);
  g_signal_emit (self, changed_signal, 0);
}

SkerryBudget *
skerry_budget_new (SkerryLedger *ledger, const char *account, const char *sandbox_id, SkerryLimits initial)
{
  SkerryBudget *self = g_object_new (SKERRY_TYPE_BUDGET, NULL);

  self->ledger = g_object_ref (ledger);
  self->account = g_strdup (account);
  self->sandbox_id = g_strdup (sandbox_id);
  self->sandbox_name = g_strdup (sandbox_id);
  self->initial = initial;
  g_signal_connect_object (ledger, "changed", G_CALLBACK (ledger_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (ledger, "stop", G_CALLBACK (skerry_budget_stop), self, G_CONNECT_SWAPPED);
  review (self);
  return self;
}

void
skerry_budget_set_sandbox_name (SkerryBudget *self, const char *name)
{
  g_free (self->sandbox_name);
  self->sandbox_name = g_strdup (name);
}

SkerryLedger *
skerry_budget_get_ledger (SkerryBudget *self)
{
  return self->ledger;
}

const char *
skerry_budget_get_account (SkerryBudget *self)
{
  return self->account;
}

SkerryLimits
skerry_budget_get_limits (SkerryBudget *self)
{
  return skerry_ledger_get_limits (self->ledger, self->account, self->initial);
}

void
skerry_budget_set_limits (SkerryBudget *self, SkerryLimits limits)
{
  skerry_ledger_set_limits (self->ledger, self->account, limits);
}

SkerryUsage
skerry_budget_get_today (SkerryBudget *self)
{
  return skerry_ledger_get_today (self->ledger, self->account);
}

SkerryBudgetState
skerry_budget_get_state (SkerryBudget *self)
{
  return self->state;
}

gboolean
skerry_budget_get_waiting (SkerryBudget *self)
{
  return self->waiting;
}

void
skerry_budget_add (SkerryBudget *self, SkerryUnit unit, gboolean is_total, double amount)
{
  skerry_ledger_add (self->ledger, is_total ? NULL : self->account, unit, amount,
                     is_total ? SKERRY_TOTAL_LIMITS : self->initial);
}

void
skerry_budget_stop (SkerryBudget *self)
{
  g_signal_emit (self, stopping_signal, 0);
  self->is_stopped |= self->waiting;
  update (self);
}

void
skerry_budget_end_stop (SkerryBudget *self)
{
  self->is_stopped = FALSE;
}

gboolean
skerry_budget_holds (SkerryBudget *self)
{
  return isfinite (get_fuller (self, SKERRY_UNIT_DOLLARS).allowed) ||
         isfinite (get_fuller (self, SKERRY_UNIT_TOKENS).allowed);
}

void
skerry_budget_claim (SkerryBudget *self, SkerryClaim *claim)
{
  g_queue_push_tail (&self->line, claim);
  update (self);
}

void
skerry_budget_withdraw (SkerryBudget *self, SkerryClaim *claim)
{
  if (g_queue_remove (&self->line, claim))
    update (self);
}

SkerryReservation *
skerry_budget_reserve (SkerryBudget *self, const char *provider, const char *model, const SkerryUsage *most,
                       const SkerryStake *stake, GTask *task)
{
  SkerryUsageRow row = {
    .account = self->account,
    .sandbox = self->sandbox_id,
    .sandbox_name = self->sandbox_name,
    .provider = (char *) provider,
    .model = (char *) model,
    .usage = *most,
  };

  return skerry_ledger_reserve (self->ledger, &row, stake, task);
}

void
skerry_budget_settle (SkerryBudget *self, SkerryReservation *reservation, const SkerryCharge *charge)
{
  if (charge->usage.requests > 0)
    g_signal_emit (self, charged_signal, 0, charge);
  skerry_ledger_settle (self->ledger, reservation, &charge->usage);
}

gboolean
skerry_budget_count_memory (SkerryBudget *self, gssize change)
{
  self->memory += change;
  return self->memory <= MAX_MEMORY;
}

guint
skerry_budget_count_hang_up (SkerryBudget *self)
{
  gint64 now = g_get_monotonic_time ();
  gint64 remaining = MAX (self->hang_ups_forgotten - now, 0);

  self->hang_ups_forgotten = now + MIN (remaining + HANG_UP_MEMORY, G_TIME_SPAN_DAY / 2);
  return (remaining + HANG_UP_MEMORY - 1) / HANG_UP_MEMORY;
}
