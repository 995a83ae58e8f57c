#pragma once

#include <glib.h>

/* Edits a list of paths that owns its strings, such as those of a spec. */

/* Does nothing if it is listed. */
void skerry_path_list_add (GStrv *list, const char *path);
void skerry_path_list_remove (GStrv list, const char *path);
