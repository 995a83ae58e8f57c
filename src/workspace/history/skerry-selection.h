#pragma once

#include "workspace/history/skerry-checkpoint-table.h"
#include "workspace/history/skerry-delta.h"

/* The part of a journal that one diff or restore is about. It is a copy, which its maker owns. */

typedef enum
{
  SKERRY_DATA_END_RECORDED,
  SKERRY_DATA_END_NOW,
  SKERRY_DATA_END_UNSEEN, /* The turn has not ended, or ended while Skerry was not running. */
} SkerryDataEnd;

typedef struct
{
  guint checkpoint; /* Where it starts; 0 if there is nothing left to undo. */
  char *description;
  GArray *ids;       /* The checkpoints whose writes it has, as guint. */
  GPtrArray *deltas; /* SkerryDelta, sorted by path. */

  git_oid data_before;
  git_oid data_after;
  SkerryDataEnd data_end;

  guint turns;            /* More than 1 if they overlapped. */
  guint earlier;          /* The turn that an undo would take back, if that is not this one. */
  gboolean is_mixed;      /* It may have the user's edits too, since it was imported. */
  gboolean is_unrecorded; /* It has a turn whose files the journal did not see. */
  GPtrArray *rows;        /* All of the journal's SkerryCheckpointRow. */
  GPtrArray *written;     /* Those among them that it has writes of. */
} SkerrySelection;

/* Blocks. @for_undo tells what SKERRY_LAST_PROMPT means. */
SkerrySelection *skerry_selection_new (SkerryJournal *journal, guint checkpoint, SkerrySpan span, gboolean for_undo,
                                       GError **error);
void skerry_selection_free (SkerrySelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySelection, skerry_selection_free)

/* Blocks. Sets is_undone in the deltas that a later restore took back, and that the sandbox has not made again. */
void skerry_selection_mark_undone (SkerrySelection *self, SkerryJournal *journal);

/* Adds to @warnings what the user should know before it is taken back, or a part of it unless @is_whole. @branch, which
 * may be NULL, and @project are what the project's folder has checked out and its identity. */
void skerry_selection_list_warnings (const SkerrySelection *self, gboolean is_whole, const char *branch,
                                     guint64 project, GPtrArray *warnings);
