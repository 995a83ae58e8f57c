#pragma once

#include "workspace/journal/skerry-journal.h"

typedef enum
{
  SKERRY_SIDE_PROJECT,
  SKERRY_SIDE_COPY,
  SKERRY_N_SIDES,
} SkerrySide;

/* The last state on which the project and its copy agreed, path by path. It is all zero for a path that neither had.
 * The content of small text files is in the journal, for merging. */
typedef struct
{
  guint64 stamps[SKERRY_N_SIDES]; /* A folder or a substitute may be missing on one side by agreement. */
  gboolean hidden;                /* The version is the substitute that the copy got. */
  SkerryVersion version;
} SkerryAgreement;

typedef void (*SkerryAgreementFunc) (const char *path, const SkerryAgreement *agreement, gpointer user_data);

/* Blocks. */
SkerryAgreement skerry_baseline_get (SkerryJournal *journal, const char *path);
/* Blocks. */
void skerry_baseline_set (SkerryJournal *journal, const char *path, const SkerryAgreement *agreement);
/* Blocks. */
void skerry_baseline_foreach (SkerryJournal *journal, SkerryAgreementFunc func, gpointer user_data);
/* Blocks. */
gboolean skerry_baseline_is_empty (SkerryJournal *journal);
/* Blocks. */
void skerry_baseline_clear (SkerryJournal *journal);
/* Blocks. The paths of which the copy has a substitute, in order. */
GStrv skerry_baseline_list_hidden (SkerryJournal *journal);
