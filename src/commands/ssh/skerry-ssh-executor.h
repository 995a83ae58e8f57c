#pragma once

#include "commands/skerry-executor.h"

/* The server's folder on a plain SSH host. Commands run as the account there, with no container, limit or guard. */
#define SKERRY_TYPE_SSH_EXECUTOR (skerry_ssh_executor_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySshExecutor, skerry_ssh_executor, SKERRY, SSH_EXECUTOR, SkerryExecutor)

/* Takes a profile's files off the host, in the background and if the host can be reached. For a server of another kind
 * it does nothing. */
void skerry_ssh_executor_clear (SkerryServer *server, const char *profile);
