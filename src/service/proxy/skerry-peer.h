#pragma once

#include <gio/gio.h>

/* Whether the other end of a TCP connection on the loopback belongs to this user. FALSE if the kernel does not say. */
gboolean skerry_peer_is_user (GSocketConnection *connection);
/* The same, but FALSE also for a connection that this very process made. */
gboolean skerry_peer_is_users_other_program (GSocketConnection *connection);
