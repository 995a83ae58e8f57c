#pragma once

#include "agent/skerry-agent.h"
#include "gateway/budget/skerry-budget.h"
#include "sandboxes/turns/skerry-turn-log.h"

/* Adds each of a sandbox's charges to the turn that made the request. It goes by the session that the request names,
 * so turns may overlap, and a sub-agent's requests count for the turn that started it. A forged name can only move a
 * cost between that sandbox's turns. The SkerryTurnRecorder owns it, on the main thread. */
#define SKERRY_TYPE_TURN_COSTS (skerry_turn_costs_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnCosts, skerry_turn_costs, SKERRY, TURN_COSTS, GObject)

SkerryTurnCosts *skerry_turn_costs_new (SkerryTurnLog *log, SkerryBudget *budget);
void skerry_turn_costs_set_agent (SkerryTurnCosts *self, SkerryAgent *agent);
