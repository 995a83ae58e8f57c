#pragma once

#include "workspace/journal/skerry-journal.h"

/* What the mirror remembers of each repository. It is in the journal, where the sandbox cannot change it. A repository
 * is named by its folder in the project. */

/* The values are stored. */
typedef enum
{
  SKERRY_GIT_MEMORY_NOTE = 1,
  SKERRY_GIT_MEMORY_REF,     /* A ref's name, to the value on which both sides last agreed. */
  SKERRY_GIT_MEMORY_INSIDE,  /* For a subfolder: the project's commit, to the copy's and its tree. */
  SKERRY_GIT_MEMORY_OUTSIDE, /* The other way round. */
} SkerryGitMemoryKind;

/* Blocks. */
char *skerry_git_memory_dup (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind,
                             const char *name);
/* Blocks. NULL forgets it. */
void skerry_git_memory_set (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind, const char *name,
                            const char *value);
/* Blocks. Names to values. */
GHashTable *skerry_git_memory_list (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind);
/* Blocks. Forgets @first_kind and the kinds after it. */
void skerry_git_memory_clear (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind first_kind);
/* Blocks. The repositories that have notes or commits. */
GStrv skerry_git_memory_list_repositories (SkerryJournal *journal);
