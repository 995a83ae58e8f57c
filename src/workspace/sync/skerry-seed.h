#pragma once

#include "workspace/sync/skerry-sync.h"

/* Blocks. Copies in, once each, those of the project's dependency folders that can work in the container and that the
 * copy does not have. @in_project and @in_copy are the opaque paths of each side. One that is cut short is taken up
 * again. */
gboolean skerry_seed_dependencies (const SkerrySyncSetup *setup, GHashTable *in_project, GHashTable *in_copy,
                                   GError **error);
/* Blocks. The copy is about to get a few files in @folder, which is still to be seeded. */
void skerry_seed_expect (SkerryJournal *journal, const char *folder);
