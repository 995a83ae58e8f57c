#pragma once

#include "runtime/docker/skerry-docker.h"

/* A server's container engine. This computer's searches for one by itself, and SkerryService owns it. Another machine's
 * is connected by its SkerryServer, which owns it. It follows the engine's events, and is searched for again when it
 * goes away. It is for the main thread.
 *
 * Properties: "state", "docker" (NULL unless ready), "address", "reason" (why this address was chosen, in words) and
 * "detail" (the last error, or NULL). Signal "event" (JsonObject): an event of a container with Skerry's label.
 * Signal "looked": a search for it has ended, whether or not anything changed. */
#define SKERRY_TYPE_ENGINE (skerry_engine_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEngine, skerry_engine, SKERRY, ENGINE, GObject)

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

/* Follows the "engine" key of @settings. */
SkerryEngine *skerry_engine_new (GSettings *settings);
/* Another machine's. It never searches by itself: skerry_engine_retry() emits the signal "wanted", and its server
 * reports the outcome with the second function. With neither @docker nor @detail, the engine is still connecting. */
SkerryEngine *skerry_engine_new_remote (void);
void skerry_engine_set_remote (SkerryEngine *self, const char *address, SkerryDocker *docker, const char *detail);

SkerryEngineState skerry_engine_get_state (SkerryEngine *self);
SkerryDocker *skerry_engine_get_docker (SkerryEngine *self);
const char *skerry_engine_get_address (SkerryEngine *self);
const char *skerry_engine_get_reason (SkerryEngine *self);
const char *skerry_engine_get_detail (SkerryEngine *self);
/* Looks again now, rather than in a moment. */
void skerry_engine_retry (SkerryEngine *self);
