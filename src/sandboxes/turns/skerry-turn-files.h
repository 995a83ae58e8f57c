#pragma once

#include "sandboxes/turns/skerry-turn-log.h"
#include "workspace/history/skerry-history.h"

/* Gives each turn in a log its checkpoints from the sandbox's history, and counts the files that it changed once it has
 * ended. The sandbox's SkerryTurnWatch owns it, on the main thread. */
#define SKERRY_TYPE_TURN_FILES (skerry_turn_files_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnFiles, skerry_turn_files, SKERRY, TURN_FILES, GObject)

SkerryTurnFiles *skerry_turn_files_new (SkerryTurnLog *log, SkerryHistory *history);
/* Call this just before asking the history for a checkpoint. A count that is under way then starts again afterwards,
 * since the history does one thing at a time and a large diff takes seconds. */
void skerry_turn_files_give_way (SkerryTurnFiles *self);

/* Whether a count of changed files includes @change. A branch and a service's data are no files. */
gboolean skerry_change_is_file (const SkerryChange *change);
