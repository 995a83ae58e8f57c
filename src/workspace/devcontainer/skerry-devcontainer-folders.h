#pragma once

#include "workspace/devcontainer/skerry-devcontainer-config.h"

/* Scripts and images name the folder in which the file expects the project, so that becomes a link to it. Gives the
 * folder in which commands run, and in @name its last part as the file has it. */
char *skerry_devcontainer_folders_read (SkerryDevcontainerConfig *config, char **name);
