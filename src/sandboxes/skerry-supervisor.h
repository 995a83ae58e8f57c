#pragma once

#include "agent/turns/skerry-resumer.h"
#include "agent/turns/skerry-teller.h"
#include "gateway/guard/skerry-guard.h"

/* Looks after one sandbox's turns while nobody watches. It owns what resumes them, tells the agent things and notices
 * repeats, and works out what the sandbox is waiting for. The sandbox owns it, on the main thread.
 *
 * Signal "changed": skerry_supervisor_get_waiting() has. */
#define SKERRY_TYPE_SUPERVISOR (skerry_supervisor_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySupervisor, skerry_supervisor, SKERRY, SUPERVISOR, GObject)

SkerrySupervisor *skerry_supervisor_new (SkerryStore *store, const char *sandbox_id, SkerryModelReport *report,
                                         SkerryBudget *budget);
/* Call this before @agent has sessions. @guard is the same each time. */
void skerry_supervisor_set_agent (SkerrySupervisor *self, SkerryAgent *agent, SkerryGuard *guard);

SkerryResumer *skerry_supervisor_get_resumer (SkerrySupervisor *self);
SkerryTeller *skerry_supervisor_get_teller (SkerrySupervisor *self);
/* Of several things, the one that needs the user most. */
SkerryWait skerry_supervisor_get_waiting (SkerrySupervisor *self);
/* Whether any session's turn waits to go on. */
gboolean skerry_supervisor_has_waiting_turn (SkerrySupervisor *self);
