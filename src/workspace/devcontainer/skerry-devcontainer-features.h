#pragma once

#include "workspace/devcontainer/skerry-devcontainer-config.h"

/* Blocks. Reads the features of @config, and gathers the files of those that are the project's own. */
void skerry_devcontainer_features_read (SkerryDevcontainerConfig *config);
