#pragma once

#include "base/skerry-paths.h"
#include "workspace/checkpoints/skerry-diff.h"
#include "workspace/journal/skerry-journal.h"

/* What a sandbox did to one path over some time. It is a plain value, which belongs to whoever made it. */

typedef struct
{
  SkerryVersion before;
  SkerryVersion after;
} SkerryEdit;

typedef struct _SkerryDelta SkerryDelta;

struct _SkerryDelta
{
  char *path;
  GArray *edits;        /* SkerryEdit, oldest first. Between any two, somebody else changed the path. */
  SkerryVersion before; /* Of the first edit. */
  SkerryVersion after;  /* Of the last. */
  gint64 time;          /* Of the last, in seconds since 1970. */

  const SkerryDelta *other_end; /* Of a rename, once skerry_renames_pair() has looked; else NULL. */
  gboolean is_undone;           /* Set by skerry_selection_mark_undone(). */
};

SkerryDelta *skerry_delta_new (const char *path);
void skerry_delta_free (SkerryDelta *self);

/* Adds a write that came after the others. The delta has no edits left if that takes them back. */
void skerry_delta_add (SkerryDelta *self, const SkerryEdit *edit, gint64 time);

/* Blocks. Changes @version, whose content is stored, to what it would be without the sandbox's edits. Returns FALSE if
 * they cannot be told from those of others. A merged content lasts until the journal is swept. */
gboolean skerry_delta_revert (const SkerryDelta *self, SkerryJournal *journal, SkerryVersion *version);

/* Blocks. Whether its path or one of its versions is hidden, so that no diff may show its lines. */
gboolean skerry_delta_is_secret (const SkerryDelta *self, SkerryJournal *journal);

/* Whether others among @deltas, which are sorted by path, stand for it: it makes or removes the folder that they are
 * in, or is a detail of a repository whose branch moved. */
gboolean skerry_deltas_is_implied (GPtrArray *deltas, guint index);
/* A folder comes just before what is in it. */
int skerry_path_compare (const char *a, const char *b);

/* Whether they are the same, leaving aside the bits of a mode that the sync does not carry. */
gboolean skerry_version_matches (const SkerryVersion *a, const SkerryVersion *b);
SkerryChangeKind skerry_edit_get_kind (const SkerryEdit *edit);
/* With a slash after a folder. */
char *skerry_edit_dup_label (const SkerryEdit *edit, const char *path);
