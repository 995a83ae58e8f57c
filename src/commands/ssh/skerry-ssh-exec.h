#pragma once

#include "commands/ssh/skerry-ssh-exec-op.h"
#include "link/skerry-process.h"

/* Returns at once, and chooses the errand's trailer itself. For "run", a second session holds the process tree on a
 * leash, since closing a session without a terminal signals nothing. */
SkerryProcess *skerry_ssh_exec_start (SkerrySsh *ssh, const SkerrySshExecOp *exec_op, GError **error);
