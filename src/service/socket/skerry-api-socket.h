#pragma once

#include <gio/gio.h>

/* A listening socket file that only this user can open. SkerryApi owns it, on the main thread. */
typedef struct _SkerryApiSocket SkerryApiSocket;

/* Replaces a stale socket, but never one that is in use or a file of another kind. */
SkerryApiSocket *skerry_api_socket_open (GSocketListener *listener, GSocketAddress *address, GError **error);
/* Removes the file, unless another program has taken the name meanwhile. */
void skerry_api_socket_close (SkerryApiSocket *self);
