#pragma once

#include "workspace/journal/skerry-journal.h"

/* Before there was a journal, each checkpoint was a tree of the whole project among the objects in its folder, and
 * checkpoints.json listed them. This turns them into rows. */

/* Blocks. It costs one stat(). */
gboolean skerry_import_is_due (const char *folder);
/* Blocks. Imports all or nothing, and then removes the list. The objects of the files are left for a sweep. */
gboolean skerry_import_run (SkerryJournal *journal, const char *folder, GError **error);
