#pragma once

#include "agent/skerry-agent.h"
#include "gateway/budget/skerry-budget.h"
#include "gateway/skerry-model-report.h"

/* Has a sandbox's turns go on by themselves after an outage, a rate limit or the end of the budget. It decides which
 * do, from what the agent and the gateway say, gives each a SkerryResumption, and keeps those in the database. What a
 * turn waits for shows as skerry_chat_session_get_wait(), and aborting it gives up. The sandbox's supervisor owns it,
 * on the main thread. */
#define SKERRY_TYPE_RESUMER (skerry_resumer_get_type ())
G_DECLARE_FINAL_TYPE (SkerryResumer, skerry_resumer, SKERRY, RESUMER, GObject)

SkerryResumer *skerry_resumer_new (SkerryStore *store, const char *sandbox_id, SkerryModelReport *report,
                                   SkerryBudget *budget);
/* Call this before @agent has sessions. */
void skerry_resumer_set_agent (SkerryResumer *self, SkerryAgent *agent);
/* @accounts holds the sandbox's SkerryAccount. */
void skerry_resumer_set_accounts (SkerryResumer *self, GPtrArray *accounts);

/* Goes on with @session's turn at once. FALSE if it does not wait. */
gboolean skerry_resumer_hurry (SkerryResumer *self, SkerryChatSession *session);
/* The sandbox is stopping or has stopped, so none of its turns goes on. */
void skerry_resumer_give_up (SkerryResumer *self);
