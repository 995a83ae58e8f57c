#pragma once

#include "servers/skerry-engine.h"

/* The outcome of one search for an engine. A worker makes it and hands it to its SkerryEngine. */
typedef struct
{
  SkerryEngineState state;
  SkerryDocker *docker;
  char *address;
  char *reason;
  char *detail;
} SkerryEngineSearch;

/* Blocks. Tries @preference, else DOCKER_HOST, else the current Docker context, else the usual sockets, and last
 * starts Podman's service. An address that the user named is never given up for another. */
SkerryEngineSearch *skerry_engine_search_run (const char *preference, GCancellable *cancellable);
void skerry_engine_search_free (SkerryEngineSearch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEngineSearch, skerry_engine_search_free)
