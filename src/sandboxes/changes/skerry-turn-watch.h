#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "workspace/history/skerry-history.h"

/* Follows one sandbox's agent through its turns, and tells its history. For the history, a turn lasts for as long as
 * any session works. SkerryChanges owns it, and it is for the main thread. */
#define SKERRY_TYPE_TURN_WATCH (skerry_turn_watch_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnWatch, skerry_turn_watch, SKERRY, TURN_WATCH, GObject)

SkerryTurnWatch *skerry_turn_watch_new (SkerrySandbox *sandbox, SkerryHistory *history);
SkerryHistory *skerry_turn_watch_get_history (SkerryTurnWatch *self);
