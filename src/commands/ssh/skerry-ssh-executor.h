#pragma once

#include "commands/skerry-executor.h"

/* The executor for the server's folder on a plain SSH host. Commands run as the account there, with no container, limit
 * or guard. Opening it copies the profile's files to the host, and removing it deletes them; the folder stays. */
#define SKERRY_TYPE_SSH_EXECUTOR (skerry_ssh_executor_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySshExecutor, skerry_ssh_executor, SKERRY, SSH_EXECUTOR, SkerryExecutor)

SkerryExecutor *skerry_ssh_executor_new (SkerryServer *server, const char *profile, const char *project);
