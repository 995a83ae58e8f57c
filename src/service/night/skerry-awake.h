#pragma once

#include "commands/skerry-command-runner.h"
#include "sandboxes/skerry-sandboxes.h"

/* Holds a SkerrySuspendLock while a turn, build, command or job needs this computer. The service owns it, on the main
 * thread. */
#define SKERRY_TYPE_AWAKE (skerry_awake_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAwake, skerry_awake, SKERRY, AWAKE, GObject)

SkerryAwake *skerry_awake_new (SkerryProfiles *profiles, SkerrySandboxes *sandboxes, SkerryCommandRunner *commands);
/* Lets go of the lock for good. */
void skerry_awake_close (SkerryAwake *self);
