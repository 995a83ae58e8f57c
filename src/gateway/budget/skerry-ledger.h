#pragma once

#include "gateway/budget/skerry-limits.h"
#include "gateway/budget/skerry-usage-file.h"
#include "store/skerry-store.h"

/* What all sandboxes have used of models, by local day, and what they may use: each account's limits, the limits for
 * all together, and the user's own prices. An account is what a budget draws on, and is named by a sandbox's ID. Usage
 * outlives its sandbox.
 *
 * The service owns the only one, on the main thread. Setters apply at once and are stored.
 *
 * Signal "changed": usage, a limit, a price or the day has changed. */
#define SKERRY_TYPE_LEDGER (skerry_ledger_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLedger, skerry_ledger, SKERRY, LEDGER, GObject)

/* In dollars for a million tokens. 0 is a price. A negative one for the cache means the same as for input. */
typedef struct
{
  char *provider;
  char *model;
  double input;
  double output;
  double cache_read;
  double cache_write;
} SkerryUserPrice;

/* Takes @file. */
SkerryLedger *skerry_ledger_new (SkerryStore *store, SkerryUsageFile *file);
/* Blocks until usage is on disk. It first emits "closing", on which the requests that are under way are cut. */
void skerry_ledger_close (SkerryLedger *self);

/* Such as "2027-01-31". */
const char *skerry_ledger_get_day (SkerryLedger *self);
/* Whether no model has ever been used. */
gboolean skerry_ledger_is_empty (SkerryLedger *self);

/* In these, a NULL @account stands for all sandboxes together. */

/* Copies of the SkerryUsageRow from @first_day on, or of all days for NULL, by day, sandbox, provider and model. */
GPtrArray *skerry_ledger_dup_rows (SkerryLedger *self, const char *account, const char *first_day);
/* Requests that are under way are not in it yet. */
SkerryUsage skerry_ledger_get_today (SkerryLedger *self, const char *account);
/* @fallback if none have been set. */
SkerryLimits skerry_ledger_get_limits (SkerryLedger *self, const char *account, SkerryLimits fallback);
void skerry_ledger_set_limits (SkerryLedger *self, const char *account, SkerryLimits limits);
/* @fallback is as above. */
SkerryGauge skerry_ledger_get_gauge (SkerryLedger *self, const char *account, SkerryUnit unit, SkerryLimits fallback);
/* Allows @amount more until midnight: more than is allowed, or than is used if that is past it. A lifted limit stays
 * so. */
void skerry_ledger_add (SkerryLedger *self, const char *account, SkerryUnit unit, double amount, SkerryLimits fallback);

/* Signal "stop", on which every budget does skerry_budget_stop(). */
void skerry_ledger_stop_all (SkerryLedger *self);

/* SkerryUserPrice, by provider and model. */
const GPtrArray *skerry_ledger_get_prices (SkerryLedger *self);
/* NULL if the user has given none. */
const SkerryUserPrice *skerry_ledger_find_price (SkerryLedger *self, const char *provider, const char *model);
/* It holds for later requests. */
void skerry_ledger_set_price (SkerryLedger *self, const SkerryUserPrice *price);
/* Whether there was one. */
gboolean skerry_ledger_remove_price (SkerryLedger *self, const char *provider, const char *model);

/* The rest is for SkerryBudget and the meter. */

/* What is set aside for a request that is under way. A crash leaves it charged. */
typedef struct _SkerryReservation SkerryReservation;

/* The most that a request can add to each unit's gauges: 0 if it does not count towards them, or INFINITY. */
typedef struct
{
  double amounts[SKERRY_N_UNITS];
} SkerryStake;

/* Whether a request may start beside those under way, so that all but the largest stay within @gauge. */
gboolean skerry_ledger_has_room (SkerryLedger *self, const char *account, const SkerryGauge *gauge,
                                 const SkerryStake *stake);
/* Sets aside the usage of @row, whose day is ignored. @task is taken, and returns TRUE once that would survive a
 * crash. */
SkerryReservation *skerry_ledger_reserve (SkerryLedger *self, const SkerryUsageRow *row, const SkerryStake *stake,
                                          GTask *task);
/* Frees @reservation, and charges @usage to the day on which it was made. */
void skerry_ledger_settle (SkerryLedger *self, SkerryReservation *reservation, const SkerryUsage *usage);
