#pragma once

#include "workspace/journal/skerry-journal.h"

/* The commits that were made in the sandbox and that the project does not have. The mirror keeps the list in the
 * journal, so it can be shown while the sandbox is stopped. */

/* Of each repository, the newest this many are listed. */
#define SKERRY_MAX_LISTED_COMMITS 1000

/* The text is valid UTF-8 without control characters. The sandbox chose it, so mask secrets in it before showing it. */
typedef struct
{
  char *repository; /* Its folder in the project, or "" for the project itself. */
  char *branch;     /* "" if HEAD is detached. */
  char *id;
  char *subject;
  char *author;
  gint64 time; /* In seconds since 1970. */
} SkerryGitCommit;

/* Blocks. SkerryGitCommit, by repository, with children before their parents. */
GPtrArray *skerry_git_commits_list (SkerryJournal *journal);

/* For the mirror. */

/* An array that owns the SkerryGitCommit put in it, and their members. */
GPtrArray *skerry_git_commits_new (void);
/* Blocks. Returns whether the list of @repository was another. */
gboolean skerry_git_commits_store (SkerryJournal *journal, const char *repository, GPtrArray *commits);
