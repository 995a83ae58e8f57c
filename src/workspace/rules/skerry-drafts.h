#pragma once

#include <glib.h>

/* The names under which editors and other programs keep a file's content beside it, as a backup or while they save it.
 * For any thread. */

/* The paths of which @path may be such a draft, or NULL. Where its name does not tell, they are those of the set
 * @candidates that lie in the same folder. */
GStrv skerry_drafts_find_originals (const char *path, GHashTable *candidates);
