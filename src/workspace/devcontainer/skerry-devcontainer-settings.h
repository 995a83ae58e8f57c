#pragma once

#include "workspace/devcontainer/skerry-devcontainer-config.h"

/* Reads what @config sets for the running container: its variables, commands and ports. */
void skerry_devcontainer_settings_read (SkerryDevcontainerConfig *config);
