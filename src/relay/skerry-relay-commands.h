#pragma once

#include "relay/skerry-mux.h"

/* The commands that the relay runs, each under a process of its own that can end its whole tree. */
typedef struct SkerryRelayCommands SkerryRelayCommands;

SkerryRelayCommands *skerry_relay_commands_new (SkerryMux *mux);
/* Takes a SKERRY_FRAME_RUN. False if its payload is malformed. */
bool skerry_relay_commands_run (SkerryRelayCommands *self, const SkerryFrame *frame, const uint8_t *payload);
void skerry_relay_commands_kill (SkerryRelayCommands *self, uint32_t id);
void skerry_relay_commands_kill_all (SkerryRelayCommands *self);
/* Reports the commands that have ended. */
void skerry_relay_commands_reap (SkerryRelayCommands *self);

/* That process, given the command's arguments. SIGTERM ends the tree. */
#define SKERRY_RELAY_SUPERVISE "supervise"
int skerry_relay_supervise (char **arguments);
