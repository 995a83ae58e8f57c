#pragma once

#include "agent/skerry-agent.h"
#include "gateway/budget/skerry-budget.h"

/* One session's turn on its way to going on: it sits out the wait, makes sure that the turn is still the session's
 * last and still unfinished, and prompts the agent. The SkerryResumer that decided on it owns it, on the main thread.
 *
 * Signal "changed": skerry_resumption_to_json() would give something else, or it is over. */
#define SKERRY_TYPE_RESUMPTION (skerry_resumption_get_type ())
G_DECLARE_FINAL_TYPE (SkerryResumption, skerry_resumption, SKERRY, RESUMPTION, GObject)

/* @stored is from skerry_resumption_to_json(), or NULL. */
SkerryResumption *skerry_resumption_new (SkerryAgent *agent, SkerryChatSession *session, SkerryBudget *budget,
                                         JsonObject *stored);
/* NULL while it waits for nothing. */
JsonObject *skerry_resumption_to_json (SkerryResumption *self);
/* Whether it will do nothing more, so that it can be dropped. */
gboolean skerry_resumption_is_over (SkerryResumption *self);
SkerryWait skerry_resumption_get_reason (SkerryResumption *self);
/* How often the turn has been resumed since it last got a step further. */
guint skerry_resumption_count (SkerryResumption *self);

/* Waits, whether the agent has ended the turn or sits in it. @address is the provider's, to try during
 * SKERRY_WAIT_NETWORK, or NULL to go by the network monitor. */
void skerry_resumption_wait (SkerryResumption *self, SkerryChatWait wait, const char *address);
/* The agent, which sat in the turn, has gone on by itself. */
void skerry_resumption_stop_waiting (SkerryResumption *self);
/* Call this as the session's turn ends. Returns whether that is its own doing, and so no news. */
gboolean skerry_resumption_claim_ending (SkerryResumption *self);
/* Goes on without waiting any longer. */
void skerry_resumption_hurry (SkerryResumption *self);
/* Ends it, and with it the session's wait. */
void skerry_resumption_end (SkerryResumption *self);
