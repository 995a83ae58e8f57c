#pragma once

#include "workspace/history/skerry-selection.h"
#include "workspace/sync/skerry-endpoint.h"

/* Takes back the files of a selection. It lives for one call of a SkerryTimeline, which keeps the journal locked. */
typedef struct _SkerryRestore SkerryRestore;

/* Blocks. Only plans. It fills in @outcome, now and when it is applied. With a @path, it takes back only that file or
 * folder, with the other ends of its renames. Everything is borrowed. */
SkerryRestore *skerry_restore_new (SkerryJournal *journal, SkerryEndpoint *project, const SkerrySelection *selection,
                                   const char *path, SkerryConflictPolicy policy, SkerryOutcome *outcome,
                                   GError **error);
void skerry_restore_free (SkerryRestore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRestore, skerry_restore_free)

gboolean skerry_restore_has_work (SkerryRestore *self);
/* Blocks. */
void skerry_restore_apply (SkerryRestore *self);

/* Takes a change's path, its label, or a path as people type it, and gives a path in the project. That is "" for the
 * whole project, and NULL if nothing in @selection is there. */
char *skerry_restore_resolve_path (const SkerrySelection *selection, const char *project, const char *typed);
