#pragma once

#include "runtime/skerry-runtime.h"

/* Finds the project that a working folder on this computer belongs to. It runs no git, since a repository's
 * configuration can name programs. */

/* Blocks. The real path of the project for a folder as people type it, or an error if no sandbox may have that folder.
 * @runtime may be NULL, and is otherwise this computer's. Without @known_projects, the project is exactly that folder.
 *
 * With them, it is the top of the nearest repository that holds the folder, and @subfolder receives the way from there,
 * or NULL. A linked worktree and a submodule are repositories of their own. If one of @known_projects lies on the way,
 * it is the project. So is the folder itself if no repository holds it on the same file system, or if the nearest one
 * is damaged, belongs to another user, or is a folder that no sandbox may have. */
char *skerry_project_search (const char *typed_path, const char *const *known_projects, SkerryRuntime *runtime,
                             char **subfolder, GError **error);
