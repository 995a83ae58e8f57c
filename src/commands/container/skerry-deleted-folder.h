#pragma once

#include <glib.h>

/* Tells a folder of this computer that was deleted from one whose disk is only not mounted. For any thread. */

/* Blocks. A name for the file system that has @folder, or NULL if it cannot be asked. */
char *skerry_folder_dup_file_system (const char *folder);
/* Blocks. Whether @folder is missing although @file_system, which had it, is still in its place. */
gboolean skerry_folder_is_deleted (const char *folder, const char *file_system);
