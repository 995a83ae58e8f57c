#pragma once

#include "runtime/skerry-runtime.h"

typedef enum
{
  SKERRY_ENGINE_CONNECTING, /* Only before the first outcome. */
  SKERRY_ENGINE_READY,
  SKERRY_ENGINE_NOT_INSTALLED,
  SKERRY_ENGINE_NOT_RUNNING,
  SKERRY_ENGINE_PERMISSION_DENIED,
  SKERRY_ENGINE_UNSUPPORTED, /* The address or the engine's version; see "detail". */
} SkerryEngineState;

#define SKERRY_TYPE_ENGINE_STATE (skerry_engine_state_get_type ())
GType skerry_engine_state_get_type (void);

/* The outcome of one search for this computer's engine. */
typedef struct
{
  SkerryEngineState state;
  SkerryRuntime *runtime;
  char *address;
  char *reason;
  char *detail;
} SkerryEngineSearch;

/* Blocks. Tries @preference, else DOCKER_HOST, else the current Docker context, else the usual sockets, and last
 * starts Podman's service. An address that the user named is never given up for another. */
SkerryEngineSearch *skerry_engine_search_run (const char *preference, GCancellable *cancellable);
void skerry_engine_search_free (SkerryEngineSearch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEngineSearch, skerry_engine_search_free)
