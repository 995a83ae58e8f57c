#pragma once

#include "workspace/sync/skerry-project.h"

/* Blocks. The name of the branch that @project has checked out, or the start of a commit's ID; NULL without a
 * repository. It only reads HEAD. @endpoint is the project's, or NULL to open one if that is needed. */
char *skerry_branch_read (const SkerryProject *project, SkerryEndpoint *endpoint);
