#pragma once

#include "sandboxes/skerry-disk.h"

/* Blocks. The real path of a folder as people type it, or an error for SKERRY_SPEC_PROJECT if no sandbox may have it.
 */
char *skerry_folder_resolve (const char *typed_path, SkerryDisk *disk, GError **error);
