#pragma once

#include "workspace/checkpoints/skerry-scope.h"
#include "workspace/history/skerry-report.h"
#include "workspace/history/skerry-selection.h"

/* The services' data in one workspace's checkpoints. Each state is a tree of dumps beside the journal, named by its ID,
 * which is zero if there is no service. A SkerryTimeline owns it and shares its thread. Call it with the journal
 * unlocked, since a dump may take long. */
typedef struct _SkerryDataHistory SkerryDataHistory;

/* It does not touch the disk. @folder is the journal's. */
SkerryDataHistory *skerry_data_history_new (const char *folder);
void skerry_data_history_free (SkerryDataHistory *self);

/* Blocks. Stores the data as it is now. @latest is the last state that a checkpoint has. */
gboolean skerry_data_history_save (SkerryDataHistory *self, const SkerryScope *scope, const git_oid *latest,
                                   git_oid *state, GError **error);
/* Blocks. Whether the data changed, or may have, between two states. */
gboolean skerry_data_history_differs (SkerryDataHistory *self, const git_oid *before, const git_oid *after);
/* Blocks. Adds the changes between two states, and what they do not cover. */
gboolean skerry_data_history_report (SkerryDataHistory *self, const git_oid *before, const git_oid *after,
                                     SkerryReport *report, GError **error);
/* Adds a SkerryOmission for each service whose data no checkpoint can have. */
void skerry_data_history_list_uncovered (const SkerryScope *scope, GPtrArray *omissions);

/* Whether @path is that of a service's data, or its label. */
gboolean skerry_data_history_is_path (const char *path);
/* Blocks. Plans to take back what @selection did to the data, which is in the state @now, or only to that of @path.
 * Returns the SkerryNode to load, and adds conflicts and obstacles to @outcome. @n_lost counts those of the obstacles
 * that trying again cannot remove. */
GPtrArray *skerry_data_history_plan (SkerryDataHistory *self, const SkerryScope *scope,
                                     const SkerrySelection *selection, const git_oid *now, const char *path,
                                     SkerryConflictPolicy policy, SkerryOutcome *outcome, guint *n_lost,
                                     GError **error);
/* Blocks. */
void skerry_data_history_load (SkerryDataHistory *self, const SkerryScope *scope, GPtrArray *plan,
                               SkerryOutcome *outcome);

/* Blocks. Removes the dumps that none of @states, an array of git_oid, has. */
void skerry_data_history_sweep (SkerryDataHistory *self, GArray *states);
