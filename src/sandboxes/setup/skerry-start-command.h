#pragma once

#include "sandboxes/skerry-sandbox.h"

/* Launches @command in @sandbox, whose link is connected, unless one was launched since its container started. It may
 * be a server, so nothing waits for it, it outlives Skerry, and its output goes to the container's log. */
void skerry_start_command_launch (SkerrySandbox *sandbox, const char *command);
