#pragma once

#include "net/ssh/skerry-ssh-address.h"

/* Blocks for a moment. Starts ssh with @options, after which come those that every ssh of Skerry's has, @address and
 * @command (or NULL). It has no terminal, and ends when this process does. Its working directory is the folder below,
 * so that options name sockets by relative paths, which need no escaping and are never too long. */
GSubprocess *skerry_ssh_process_start (const SkerrySshAddress *address, const char *const *options, const char *command,
                                       GSubprocessFlags flags, GError **error);

/* A name for a socket, which no other has as its prefix. Those of processes that were killed are cleared away. */
char *skerry_ssh_socket_new_name (void);
char *skerry_ssh_socket_path (const char *name);
/* Removes the sockets whose names start with @name. */
void skerry_ssh_socket_remove (const char *name);
