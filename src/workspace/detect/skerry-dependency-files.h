#pragma once

#include <glib.h>

/* Whether @path names a lockfile or a manifest, after a change to which a project's dependencies have to be installed
 * again. */
gboolean skerry_is_dependency_file (const char *path);
