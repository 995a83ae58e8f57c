#pragma once

#include "gateway/budget/skerry-ledger.h"

/* One sandbox's side of the ledger: where it stands today, and the line in which its model requests wait. Four limits
 * bear on it: dollars and tokens, of its account and of all sandboxes. The sandbox owns it, on the main thread.
 *
 * Properties, with change notification: "state" (a SkerryBudgetState, as guint) and "waiting" (gboolean).
 * Signal "changed": anything below may have changed, the usage included.
 * Signal "charged" (const SkerryCharge *): one of its requests has been paid for.
 * Signal "stopping": the user wants the work that waits on it to end. */
#define SKERRY_TYPE_BUDGET (skerry_budget_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudget, skerry_budget, SKERRY, BUDGET, GObject)

/* What one request has cost. */
typedef struct
{
  const char *session_id; /* The agent's session that it says it is for, or NULL. It is untrusted. */
  gint64 time;            /* When it was made, in microseconds since 1970. */
  SkerryUsage usage;
} SkerryCharge;

/* Draws on @account, which several budgets may share. @initial are its limits until others are set. */
SkerryBudget *skerry_budget_new (SkerryLedger *ledger, const char *account, const char *sandbox_id,
                                 SkerryLimits initial);
/* The name that its rows get. */
void skerry_budget_set_sandbox_name (SkerryBudget *self, const char *name);

SkerryLedger *skerry_budget_get_ledger (SkerryBudget *self);
const char *skerry_budget_get_account (SkerryBudget *self);
SkerryLimits skerry_budget_get_limits (SkerryBudget *self);
/* They apply at once, and are stored. A limit that changes loses what was added to it for today. */
void skerry_budget_set_limits (SkerryBudget *self, SkerryLimits limits);
/* Of its account. */
SkerryUsage skerry_budget_get_today (SkerryBudget *self);
SkerryGauge skerry_budget_get_gauge (SkerryBudget *self, SkerryUnit unit, gboolean is_total);

/* The limit that its requests are held or refused by, or else the fullest in a unit that it has used today. */
SkerryGauge skerry_budget_get_nearest (SkerryBudget *self);
/* That limit's state. */
SkerryBudgetState skerry_budget_get_state (SkerryBudget *self);
/* Whether requests of the agent are held at a limit, so that its work has paused. */
gboolean skerry_budget_get_waiting (SkerryBudget *self);

/* skerry_ledger_add() for its account or the total. What waits goes on if it now may. */
void skerry_budget_add (SkerryBudget *self, SkerryUnit unit, gboolean is_total, double amount);
/* Refuses the requests that are held, and if there were any, those that follow at the limit until the next call. */
void skerry_budget_stop (SkerryBudget *self);
/* The stopped work has ended, so new requests are held again. */
void skerry_budget_end_stop (SkerryBudget *self);

/* The rest is for the meter. */

/* Whether any limit is in force. */
gboolean skerry_budget_holds (SkerryBudget *self);

/* A request's place in the line. The caller owns it, and keeps it until it is decided or withdrawn. */
typedef struct
{
  gboolean may_be_held; /* At a limit, it waits for the user and is not refused. */
  /* Asked again whenever the line moves, since a price may have changed. */
  SkerryStake (*get_stake) (gpointer user_data);
  /* It must reserve at once, with skerry_budget_reserve(). */
  void (*admit) (gpointer user_data);
  /* @reason says why, and what to do. */
  void (*refuse) (gpointer user_data, const char *reason);
  gpointer user_data;
} SkerryClaim;

/* May decide before it returns. */
void skerry_budget_claim (SkerryBudget *self, SkerryClaim *claim);
void skerry_budget_withdraw (SkerryBudget *self, SkerryClaim *claim);
/* skerry_ledger_reserve() for this sandbox. */
SkerryReservation *skerry_budget_reserve (SkerryBudget *self, const char *provider, const char *model,
                                          const SkerryUsage *most, const SkerryStake *stake, GTask *task);
/* skerry_ledger_settle() for this sandbox. */
void skerry_budget_settle (SkerryBudget *self, SkerryReservation *reservation, const SkerryCharge *charge);
/* Notes that its requests keep that many more bytes in memory, or fewer. Whether that is still within bounds. */
gboolean skerry_budget_count_memory (SkerryBudget *self, gssize change);
/* Notes that a client has hung up before the provider's figures came, and gives the number of recent ones before it. */
guint skerry_budget_count_hang_up (SkerryBudget *self);
