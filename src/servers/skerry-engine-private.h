#pragma once

#include "servers/skerry-engine.h"

/* Another machine's. It never looks by itself: skerry_engine_retry() emits the signal "wanted". */
SkerryEngine *skerry_engine_new_remote (void);
/* With neither @docker nor @detail, it is still to be looked for. */
void skerry_engine_set_remote (SkerryEngine *self, const char *address, SkerryDocker *docker, const char *detail);
