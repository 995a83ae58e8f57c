#pragma once

#include "commands/ssh/skerry-ssh-errand.h"
#include "link/skerry-command.h"

/* Returns at once, and chooses the errand's trailer itself. For "run", a second session holds the process tree on a
 * leash, since closing a session without a terminal signals nothing. */
SkerryCommand *skerry_ssh_command_start (SkerrySsh *ssh, const SkerrySshErrand *errand, GError **error);
