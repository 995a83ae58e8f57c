#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/journal/skerry-journal.h"

/* The checkpoints in a journal. A checkpoint is only a mark in time: what was written from it to the next one is filed
 * under its ID. Whoever has the journal locked may call these, and must commit afterwards. */

/* Writes that were imported have IDs below this, and all others above. */
#define SKERRY_FIRST_WRITE ((gint64) 0)

typedef struct
{
  SkerryCheckpoint checkpoint; /* Its member "changes" is not filled in. */
  git_oid data;                /* The tree of the services' dumps, or zero. */
  char *branch;                /* What the project had checked out, or "" if that is not known. */
  guint64 project;             /* The identity of the project's folder, or 0. */
  gboolean has_writes;         /* Other than imported ones. */
  gboolean has_imported_writes;
  gboolean changed_data;  /* In the turn that it starts. */
  gboolean is_unrecorded; /* The container had the project itself during that turn. */
} SkerryCheckpointRow;

/* Blocks. SkerryCheckpointRow, oldest first. */
GPtrArray *skerry_checkpoint_table_read (SkerryJournal *journal);
/* Blocks. SkerryCheckpoint, oldest first. */
GPtrArray *skerry_checkpoint_table_list (SkerryJournal *journal);

/* Blocks. Returns its ID. @prompt may be NULL. */
guint skerry_checkpoint_table_add (SkerryJournal *journal, SkerryCheckpointKind kind, const char *prompt);
/* Blocks. Gives what was written before there was any checkpoint one to be filed under. */
void skerry_checkpoint_table_adopt_writes (SkerryJournal *journal);
/* Blocks. The checkpoint that starts a turn which has not ended, or 0. */
guint skerry_checkpoint_table_find_open_turn (SkerryJournal *journal);
/* Blocks. Whether anything was written from @id on. */
gboolean skerry_checkpoint_table_has_writes (SkerryJournal *journal, guint id);

/* Blocks. With an @id of 0, that of the latest checkpoint which has any. */
git_oid skerry_checkpoint_table_get_data (SkerryJournal *journal, guint id);
/* Blocks. */
void skerry_checkpoint_table_set_data (SkerryJournal *journal, guint id, const git_oid *data);

/* Blocks. Notes that the restore which starts at @restore took back what is filed under @ids, an array of guint. If
 * that includes an earlier restore, what that one took back counts as done again. @restore is 0 if it was all back
 * already. */
void skerry_checkpoint_table_mark_undone (SkerryJournal *journal, guint restore, GArray *ids);
