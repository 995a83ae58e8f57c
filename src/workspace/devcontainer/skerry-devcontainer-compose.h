#pragma once

#include "workspace/detect/skerry-compose-file.h"
#include "workspace/devcontainer/skerry-devcontainer-config.h"

/* Blocks. The compose files that @config names, or NULL if it has none that can be used. With them, this sets the
 * service of @config, which the result owns, and gives its name in @service_name. */
SkerryComposeFile *skerry_devcontainer_compose_read (SkerryDevcontainerConfig *config, char **service_name);
