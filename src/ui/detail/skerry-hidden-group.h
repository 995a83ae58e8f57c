#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <adwaita.h>

/* The files that a sandbox gets a substitute for, and the user's choices about them. Letting a file in or hiding
 * another edits the sandbox, which needs no restart. It does no work while it is not on screen. */
#define SKERRY_TYPE_HIDDEN_GROUP (skerry_hidden_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHiddenGroup, skerry_hidden_group, SKERRY, HIDDEN_GROUP, AdwPreferencesGroup)

/* @sandbox may be NULL. */
void skerry_hidden_group_set_sandbox (SkerryHiddenGroup *self, SkerrySandbox *sandbox);
