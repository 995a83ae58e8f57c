#pragma once

#include "commands/ssh/skerry-ssh-exec-op.h"
#include "link/skerry-process.h"

/* Starts one operation of exec-ops.sh on a plain SSH host, as a SkerryProcess. It is for the main thread, returns at
 * once, and chooses the trailer itself. Closing an SSH session without a terminal sends its processes no signal. So
 * "run" opens a second session, the watchdog, which ends the process tree when its input is closed without a line. */
SkerryProcess *skerry_ssh_exec_start (SkerrySsh *ssh, const SkerrySshExecOp *exec_op, GError **error);
