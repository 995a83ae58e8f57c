#pragma once

#include "environment/skerry-environment.h"
#include "workspace/devcontainer/skerry-devcontainer-reader.h"

/* Changes @environment, which is what the project's other files suggest, to use the dev container: with its commands,
 * and without the runtimes and tools that it seems to bring itself. */
void skerry_devcontainer_suggest (const SkerryDevcontainerReading *reading, SkerryEnvironment *environment);
