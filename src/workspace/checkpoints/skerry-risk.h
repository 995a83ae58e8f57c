#pragma once

#include <glib.h>

/* Flags the changed files that the user's computer may run, whether or not they had to wait for a yes. */

/* Why the change to @path is flagged, in the user's language, or NULL. @mode is the new one, or 0 if the path is gone.
 * A content is empty where there was or is no file, and NULL if it is not known. */
const char *skerry_risk_judge (const char *path, guint32 mode, GBytes *before, GBytes *after);
