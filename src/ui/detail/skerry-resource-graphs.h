#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <adwaita.h>

/* Graphs of a sandbox's CPU and memory. It asks the engine only while it is on screen. */
#define SKERRY_TYPE_RESOURCE_GRAPHS (skerry_resource_graphs_get_type ())
G_DECLARE_FINAL_TYPE (SkerryResourceGraphs, skerry_resource_graphs, SKERRY, RESOURCE_GRAPHS, AdwBin)

void skerry_resource_graphs_set_sandbox (SkerryResourceGraphs *self, SkerrySandbox *sandbox);
