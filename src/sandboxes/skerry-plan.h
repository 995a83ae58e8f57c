#pragma once

#include "sandboxes/skerry-record.h"

#define SKERRY_INSTRUCTIONS_PATH SKERRY_SANDBOX_FILES "/instructions.md"

/* What the engine is asked to make for a sandbox. The create calls and the compose file are both rendered from it. */
typedef struct
{
  JsonObject *main;     /* The body of POST /containers/create. */
  JsonObject *sidecars; /* By service, the same without the main container's namespace, which has no ID yet. */
  JsonObject *labels;   /* For volumes and the network. */
  GStrv volumes;
  char *network; /* NULL for none. */
} SkerryPlan;

/* Without an @engine, it plans for an ordinary Docker. */
SkerryPlan *skerry_plan_new (const SkerryRecord *record, const SkerryDockerInfo *engine);
void skerry_plan_free (SkerryPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryPlan, skerry_plan_free)

char *skerry_plan_to_compose (const SkerryPlan *self);

/* It is no secret: the server listens on the container's loopback alone, and whatever runs there can read it. */
const char *skerry_plan_get_agent_password (const SkerryRecord *record);
