#pragma once

#include "relay/skerry-mux.h"

/* The relay's work on the container's loopback. */
typedef struct SkerryRelayPorts SkerryRelayPorts;

SkerryRelayPorts *skerry_relay_ports_new (SkerryMux *mux);
void skerry_relay_ports_connect (SkerryRelayPorts *self, uint32_t id, uint16_t port);
void skerry_relay_ports_listen (SkerryRelayPorts *self, uint16_t port);
void skerry_relay_ports_unlisten (SkerryRelayPorts *self, uint16_t port);

/* Readable when there is a connection to accept. */
int skerry_relay_ports_get_fd (SkerryRelayPorts *self);
void skerry_relay_ports_accept (SkerryRelayPorts *self);

/* Each gives a socket on the loopback that does not block, or -1. The second then leaves errno set. */
int skerry_relay_connect (uint16_t port, int *error);
int skerry_relay_listen (int family, uint16_t port);
