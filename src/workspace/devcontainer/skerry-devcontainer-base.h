#pragma once

#include "workspace/devcontainer/skerry-devcontainer-config.h"

/* Blocks. Reads the image that @config starts from, or its Dockerfile with the files that this copies. Gives the text
 * of a Dockerfile that can be used, else NULL. The caller also frees @dockerfile_path. */
char *skerry_devcontainer_base_read (SkerryDevcontainerConfig *config, char **dockerfile_path);
