#pragma once

#include <glib.h>
#include <unistd.h>

/* Small helpers for files and their names, for any thread. */

typedef int SkerryFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (SkerryFd, close, -1)

/* For showing: odd bytes, control characters and changes of direction are escaped. */
char *skerry_path_to_label (const char *path);
