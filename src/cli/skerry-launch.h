#pragma once

#include "service/socket/skerry-api-client.h"

/* Blocks. Connects to the core, waiting for one that is starting. With @may_start, starts a headless one if none runs.
 */
SkerryApiClient *skerry_launch_connect (gboolean may_start, GError **error);
/* Blocks. Connects to the core that follows one that just left. NULL if none does. */
SkerryApiClient *skerry_launch_await_successor (void);
/* Blocks until no headless core runs. */
gboolean skerry_launch_await_end (GError **error);
