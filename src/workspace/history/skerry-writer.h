#pragma once

#include "workspace/journal/skerry-journal.h"
#include "workspace/sync/skerry-endpoint.h"
#include "workspace/sync/skerry-sqlite-files.h"

/* Changes a project for a restore or an accepted version, under the rule that the sync keeps too: what is replaced is
 * safe in the journal first, and is replaced only if it is still what was saved. The journal must stay locked from
 * looking to applying, since what was saved lasts only until it is swept. */

typedef struct
{
  char *path;
  int status; /* An errno, once a step has failed. No later one touches the path. */

  /* What is there. */
  SkerryFileState state;
  SkerryVersion current;

  /* What the caller wants there, if @is_wanted. Its content is stored. */
  gboolean is_wanted;
  SkerryVersion wanted;
} SkerryWrite;

/* It owns what is added to it with skerry_writes_add(). */
GPtrArray *skerry_writes_new (void);
SkerryWrite *skerry_writes_add (GPtrArray *writes, const char *path);

/* Blocks. Finds out what is at each path, and saves it. */
gboolean skerry_writes_look (GPtrArray *writes, SkerryJournal *journal, SkerryEndpoint *project, GError **error);
/* Blocks. Makes the changes that are wanted, filed under the latest checkpoint. Each one that was not made has a
 * status afterwards. */
gboolean skerry_writes_apply (GPtrArray *writes, SkerryJournal *journal, SkerryEndpoint *project, GError **error);
/* What to show beside a path with this status. */
const char *skerry_write_describe_status (int status);

/* Blocks. Whether what is there is hidden from the sandbox, or would be if that ran. @known is a version that the
 * sandbox has seen. */
gboolean skerry_write_meets_secret (const SkerryWrite *self, SkerryJournal *journal, const SkerryVersion *known);

/* The path of the database that a file at @path with these two versions may be part of, or NULL. */
char *skerry_database_dup_path (const char *path, const SkerryVersion *a, const SkerryVersion *b);
/* Whether a file could be a database, which is made of whole pages, or is absent. */
gboolean skerry_database_could_be (guint32 mode, guint64 size);
