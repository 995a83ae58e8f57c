#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* The project is only ever reached one name at a time and never through a link, since the agent may be swapping
 * folders for links at that very moment. These set errno when they fail. */

typedef int SkerryFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (SkerryFd, close, -1)

/* Blocks. */
int skerry_open_folder_at (int parent, const char *name);
/* Blocks. @path is absolute. */
int skerry_open_project (const char *path, GError **error);

/* Blocks. A file's content or a link's target. @status comes in saying which it is, and goes out describing what was
 * read. More than @limit is EFBIG. */
GBytes *skerry_read_at (int parent, const char *name, gsize limit, struct stat *status);

/* Blocks. Tells one version of a file, or one folder, from others without reading it. */
void skerry_fingerprint_at (int parent, const char *name, git_oid *fingerprint);

/* For showing: odd bytes, control characters and changes of direction are escaped. */
char *skerry_path_to_label (const char *path);
