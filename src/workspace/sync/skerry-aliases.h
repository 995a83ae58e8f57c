#pragma once

#include "workspace/sync/skerry-sync.h"

/* The other names that files have through the project's links, where such a name is a secret's or a held file's: with
 * `.env` leading to `config/prod`, that file is filtered as `.env` too. They are kept in the journal and outlive their
 * links, since the sandbox can remove a link. A SkerrySync owns them, and shares its thread. */
typedef struct _SkerryAliases SkerryAliases;

/* Blocks. @setup outlives them. */
SkerryAliases *skerry_aliases_new (const SkerrySyncSetup *setup);
void skerry_aliases_free (SkerryAliases *self);

/* The project has a link at @path. It does not use the endpoints. */
void skerry_aliases_note_link (SkerryAliases *self, const char *path);
/* Blocks. Follows the links that were noted, and says whether that gave a new alias. */
gboolean skerry_aliases_update (SkerryAliases *self);
/* The other names of @path, or NULL. */
GStrv skerry_aliases_find (SkerryAliases *self, const char *path);
