#pragma once

#include "workspace/git/skerry-git-mirror.h"
#include "workspace/sync/skerry-aliases.h"

/* Asks the secret filter about a file under each name that it has: its own, those of links to it, and that of the file
 * of which it is an editor's draft. It borrows its members, and is used on the sync's thread. */
typedef struct
{
  const SkerryRules *rules;
  SkerryGitMirror *git;
  SkerryAliases *aliases;
  GHashTable *hidden; /* The set of paths that have a substitute already. */
} SkerrySubstitutes;

/* Blocks. What the copy gets in place of @content, or NULL if that is no secret. @content is NULL for a large file. */
GBytes *skerry_substitutes_find (const SkerrySubstitutes *self, const char *path, GBytes *content);
