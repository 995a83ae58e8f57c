#pragma once

#include "workspace/journal/skerry-journal.h"

/* What the baseline says of the files that name a project's dependencies. The sync has hashed them already, so nothing
 * here reads the project or the copy. */

typedef struct
{
  char fingerprint[65]; /* It changes when dependencies have to be installed again, also because the copy is new. */
  gint64 n_entered;     /* Counts the versions of such files that came from the project. */
} SkerryDependencies;

/* Blocks. The baseline of @path has been set. */
void skerry_dependencies_note (SkerryJournal *journal, const char *path);
/* Blocks. The copy got another version of @path from the project. */
void skerry_dependencies_note_entered (SkerryJournal *journal, const char *path);

/* Blocks. A number that is another one whenever the fingerprint may be. */
gint64 skerry_dependencies_count_changes (SkerryJournal *journal);
/* Blocks. */
SkerryDependencies skerry_dependencies_read (SkerryJournal *journal);
