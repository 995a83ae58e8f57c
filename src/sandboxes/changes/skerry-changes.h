#pragma once

#include "sandboxes/skerry-sandboxes.h"
#include "workspace/history/skerry-history.h"

/* Tells each sandbox's history when its agent's turns begin and end, by whichever door the prompt came, and prunes all
 * journals once a day. SkerryService owns it, and it is for the main thread.
 *
 * Signal "failed" (SkerrySandbox, const char *message): a checkpoint could not be taken. */
#define SKERRY_TYPE_CHANGES (skerry_changes_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChanges, skerry_changes, SKERRY, CHANGES, GObject)

SkerryChanges *skerry_changes_new (SkerrySandboxes *sandboxes);
/* Never NULL, and owned by @self. */
SkerryHistory *skerry_changes_get_history (SkerryChanges *self, SkerrySandbox *sandbox);
