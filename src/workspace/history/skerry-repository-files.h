#pragma once

#include <glib.h>

/* When the agent may commit, the journal has writes to a repository's HEAD, index and branches. These calls tell them
 * from the project's files. */

/* Where the part of @path inside a .git starts, or NULL. */
const char *skerry_repository_file_get_name (const char *path);
/* Such as "Branch main". NULL for a path that is not shown as a branch or as HEAD. */
char *skerry_repository_file_dup_label (const char *path);
/* Blocks. Whether two of git's index files stage the same. `git status` alone changes their bytes. Either may be NULL.
 */
gboolean skerry_repository_indexes_match (GBytes *a, GBytes *b);
