#pragma once

#include "sandboxes/skerry-sandboxes.h"
#include "workspace/history/skerry-history.h"

/* Takes every sandbox's checkpoints at the right moments, and is the only one to remove them once the sandbox is
 * deleted. SkerryService owns it, and it is for the main thread.
 *
 * Signal "failed" (SkerrySandbox, const char *message): a checkpoint that nobody was waiting for could not be taken. */
#define SKERRY_TYPE_CHANGES (skerry_changes_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChanges, skerry_changes, SKERRY, CHANGES, GObject)

SkerryChanges *skerry_changes_new (SkerrySandboxes *sandboxes);
/* Never NULL, and owned by @self. */
SkerryHistory *skerry_changes_get_history (SkerryChanges *self, SkerrySandbox *sandbox);
