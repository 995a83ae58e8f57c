#pragma once

#include "workspace/journal/skerry-journal.h"

/* The sandbox's versions that did not reach the project, and wait for the user. Their content is in the journal. */

/* The values are stored. */
typedef enum
{
  SKERRY_WAITING_HELD = 1, /* This computer would run it unasked. The copy still has it. */
  SKERRY_WAITING_CONFLICT, /* The user changed the path too. The copy now has the user's version. */
} SkerryWaitingKind;

typedef struct
{
  gint64 id;
  SkerryWaitingKind kind;
  char *path;
  SkerryVersion version; /* All zero if the sandbox deleted it. */
  gint64 time;           /* In seconds since 1970. */
} SkerryWaiting;

/* Blocks. A path has one held version, and any number of conflicts. Gives the ID, or 0 if it waits already. */
gint64 skerry_waiting_add (SkerryJournal *journal, SkerryWaitingKind kind, const char *path,
                           const SkerryVersion *version);
/* Blocks. SkerryWaiting, by path. */
GPtrArray *skerry_waiting_list (SkerryJournal *journal);
/* Blocks. */
guint skerry_waiting_count (SkerryJournal *journal, SkerryWaitingKind kind);
/* Blocks. The user has answered, and a version that they accepted has been written to the project. The row stays until
 * it is pruned. A held version that the project did not get is taken out of the copy at the next barrier. */
void skerry_waiting_settle (SkerryJournal *journal, gint64 id);

/* Blocks. Why a change of the sandbox's has not even reached the journal, as a sentence, or NULL. */
char *skerry_waiting_dup_unsent (SkerryJournal *journal);
/* Blocks. */
void skerry_waiting_set_unsent (SkerryJournal *journal, const char *reason);

/* For the sync. */

/* Blocks. The paths that have a held version, answered or not. */
GStrv skerry_waiting_list_held (SkerryJournal *journal, gboolean only_answered);
/* Blocks. Whether the user has answered for this held version. */
gboolean skerry_waiting_is_answered (SkerryJournal *journal, const char *path, const SkerryVersion *version);
/* Blocks. The copy has lost the held versions, so they wait as conflicts from now on. */
void skerry_waiting_orphan_held (SkerryJournal *journal);
/* Blocks. Takes back skerry_waiting_add(). */
void skerry_waiting_drop (SkerryJournal *journal, gint64 id);
/* Blocks. Project and copy agree on @path again. */
void skerry_waiting_drop_held (SkerryJournal *journal, const char *path);
