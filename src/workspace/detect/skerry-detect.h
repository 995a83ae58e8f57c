#pragma once

#include "environment/skerry-environment.h"
#include "workspace/detect/skerry-project-files.h"

/* Blocks. Adds to @environment the technologies, versions and packages that a project needs, and suggests its set-up
 * and check. It looks at the top folder, and for further projects up to two folders down. @sources gets, by ID, the
 * path of the file that asked for each version. */
void skerry_detect_environment (SkerryProjectFiles *files, SkerryDisk *disk, SkerryEnvironment *environment,
                                GHashTable *sources);
