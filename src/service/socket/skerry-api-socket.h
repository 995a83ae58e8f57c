#pragma once

#include <gio/gio.h>

/* A listening socket file that only this user can open. */
typedef struct _SkerryApiSocket SkerryApiSocket;

/* Takes the place of a socket that nobody listens on any more, and of nothing else. */
SkerryApiSocket *skerry_api_socket_open (GSocketListener *listener, GSocketAddress *address, GError **error);
/* Removes the file, unless another program has taken the name meanwhile. */
void skerry_api_socket_close (SkerryApiSocket *self);
