#pragma once

#include "commands/skerry-place.h"

/* The server's folder on a plain SSH host. Commands run as the account there, with no container, limit or guard. */
#define SKERRY_TYPE_SSH_PLACE (skerry_ssh_place_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySshPlace, skerry_ssh_place, SKERRY, SSH_PLACE, SkerryPlace)

/* Takes a profile's files off the host, in the background and if the host can be reached. For a server of another kind
 * it does nothing. */
void skerry_ssh_place_clear (SkerryServer *server, const char *profile);
