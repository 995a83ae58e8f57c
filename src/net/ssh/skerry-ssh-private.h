#pragma once

#include "net/ssh/skerry-ssh.h"

/* Blocks. Logs in, and returns the name of the socket through which other ssh processes share the login. */
char *skerry_ssh_dup_control (SkerrySsh *self, GCancellable *cancellable, GError **error);
