#pragma once

#include "gateway/skerry-gateway.h"

const char *skerry_network_mode_get_title (SkerryNetworkMode mode);
/* What a sandbox in that mode reaches, in whole sentences. */
const char *skerry_network_mode_get_description (SkerryNetworkMode mode);
/* The same for a command sandbox. */
const char *skerry_network_mode_describe_for_commands (SkerryNetworkMode mode);
