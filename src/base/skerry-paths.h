#pragma once

#include <glib.h>

/* Where a sandbox has its project, its user's home, and the files that Skerry puts there. */
#define SKERRY_WORKSPACE "/workspace"
#define SKERRY_SANDBOX_HOME "/home/sandbox"
#define SKERRY_SANDBOX_FILES "/opt/skerry"

/* $XDG_DATA_HOME/skerry and $XDG_RUNTIME_DIR/skerry, with the elements up to NULL appended. */
char *skerry_data_path (const char *first_element, ...);
char *skerry_runtime_path (const char *first_element, ...);

/* One of Skerry's own programs, installed or in the build folder that SKERRY_BUILD_DIR names. @source_folder is the
 * folder under src/ that builds it. */
char *skerry_program_path (const char *source_folder, const char *name);

/* Whether @path is @folder or lies below it. Both are canonical, and either both or neither absolute. */
gboolean skerry_path_is_within (const char *path, const char *folder);
/* Whether @path lies below @folder. Both are canonical, and either both or neither absolute. */
gboolean skerry_path_is_below (const char *path, const char *folder);
/* Blocks. Removes what it can, and follows no link. */
void skerry_remove_tree (const char *path);
