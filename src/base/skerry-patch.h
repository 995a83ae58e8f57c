#pragma once

#include <glib.h>

/* The line of the new file, from 1, at which the first change of a unified diff is. 0 if @patch, which is untrusted and
 * may be NULL, does not say. */
guint skerry_patch_find_first_change (const char *patch);
