#pragma once

#include "workspace/skerry-disk.h"

/* Blocks. The real path of a folder as people type it, or SKERRY_ERROR_INVALID if no sandbox may have it. */
char *skerry_folder_resolve (const char *typed_path, SkerryDisk *disk, GError **error);
