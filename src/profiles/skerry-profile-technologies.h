#pragma once

#include "environment/skerry-catalog.h"
#include "environment/skerry-environment.h"

/* A profile's runtimes or tools as people type them: words such as `go` or `python@3.12`, parted by spaces or commas.
 * In JSON they are lists of IDs and the table "versions", as for a sandbox. */

/* Returns the words tidied, in the catalog's order. Fails with SKERRY_ERROR_INVALID for one that is not of @kind. */
char *skerry_profile_technologies_tidy (const char *text, SkerryTechnologyKind kind, GError **error);
/* Adds tidied words to @environment. */
void skerry_profile_technologies_add (const char *text, SkerryEnvironment *environment);
/* Those that were added, as “Python 3.12”. */
GStrv skerry_profile_technologies_list (const SkerryEnvironment *environment);

/* Returns the IDs in @text, and adds their versions to @versions. */
GStrv skerry_profile_technologies_split (const char *text, GHashTable *versions);
/* The reverse: gives each word that has no version the one in @versions. */
char *skerry_profile_technologies_join (const char *text, GHashTable *versions);
