#pragma once

#include "runtime/skerry-engine-search.h"

/* Keeps a server connected to its container engine. It holds the SkerryRuntime in use, passes on that runtime's events,
 * and searches again when the connection is lost. It is for the main thread. This computer's searches by itself and
 * belongs to the service; another machine's is connected by the SkerryServer that owns it.
 *
 * Properties: "state", "runtime" (NULL unless ready), "address", "reason" (why this address was chosen, in words) and
 * "detail" (the last error, or NULL). Signal "event" (const SkerryRuntimeEvent *).
 * Signal "looked": a search has ended, whether or not anything changed. */
#define SKERRY_TYPE_ENGINE (skerry_engine_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEngine, skerry_engine, SKERRY, ENGINE, GObject)

/* Follows the "engine" key of @settings. */
SkerryEngine *skerry_engine_new (GSettings *settings);
/* Another machine's. It never searches by itself: skerry_engine_retry() emits the signal "wanted", and its server
 * reports the outcome with the second function. With neither @runtime nor @detail, the engine is still connecting. */
SkerryEngine *skerry_engine_new_remote (void);
void skerry_engine_set_remote (SkerryEngine *self, const char *address, SkerryRuntime *runtime, const char *detail);

SkerryEngineState skerry_engine_get_state (SkerryEngine *self);
SkerryRuntime *skerry_engine_get_runtime (SkerryEngine *self);
const char *skerry_engine_get_address (SkerryEngine *self);
const char *skerry_engine_get_reason (SkerryEngine *self);
const char *skerry_engine_get_detail (SkerryEngine *self);
/* Looks again now, rather than in a moment. */
void skerry_engine_retry (SkerryEngine *self);
