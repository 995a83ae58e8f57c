#pragma once

#include "agent/skerry-agent.h"
#include "gateway/budget/skerry-budget.h"
#include "sandboxes/turns/skerry-turn-log.h"

/* Writes a sandbox's turns into its log as the agent works, wherever they were begun, and has a SkerryTurnCosts add
 * their cost. A turn that waits and goes on is one record. One that Skerry did not see end is judged by its
 * messages, once the agent is ready. The sandbox owns it, on the main thread. */
#define SKERRY_TYPE_TURN_RECORDER (skerry_turn_recorder_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnRecorder, skerry_turn_recorder, SKERRY, TURN_RECORDER, GObject)

SkerryTurnRecorder *skerry_turn_recorder_new (SkerryTurnLog *log, SkerryBudget *budget);
/* Call this before @agent has sessions, and after the resumer and the marks have it, since they decide whether a turn
 * goes on and whether its session is unread. */
void skerry_turn_recorder_set_agent (SkerryTurnRecorder *self, SkerryAgent *agent);
/* The sandbox has stopped, which ends its open turns. They count as aborted if the user has @asked for that. */
void skerry_turn_recorder_stop (SkerryTurnRecorder *self, gboolean asked);
