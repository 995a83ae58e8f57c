#pragma once

#include "net/ssh/skerry-ssh.h"

/* A socket on this computer that leads to the engine's on another. The client of that engine owns it. */
typedef struct _SkerrySshTunnel SkerrySshTunnel;

/* Blocks. ssh itself forwards to @socket for as long as the present login lasts, at no cost to a connection. That the
 * server forbids it shows only in use. */
SkerrySshTunnel *skerry_ssh_tunnel_forward (SkerrySsh *ssh, const char *socket, GCancellable *cancellable,
                                            GError **error);
/* Runs `docker system dial-stdio` there for each connection, as Docker's own client does. @socket may be "". */
SkerrySshTunnel *skerry_ssh_tunnel_dial (SkerrySsh *ssh, const char *socket, GError **error);

GSocketConnectable *skerry_ssh_tunnel_get_entrance (SkerrySshTunnel *self);
/* Connections that are open stay so. */
void skerry_ssh_tunnel_free (SkerrySshTunnel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySshTunnel, skerry_ssh_tunnel_free)
