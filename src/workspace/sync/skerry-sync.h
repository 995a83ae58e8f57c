#pragma once

#include "workspace/journal/skerry-journal.h"
#include "workspace/rules/skerry-rules.h"
#include "workspace/sync/skerry-project.h"

/* Keeps a project and its copy in step for as long as both endpoints last. It has no thread of its own: a
 * SkerryWorkspace calls it whenever an endpoint wakes, with the journal locked. */
typedef struct _SkerrySync SkerrySync;

/* Everything is borrowed, and outlives the sync. */
typedef struct
{
  const SkerryProject *project;
  const SkerryRules *rules;
  SkerryJournal *journal;
  SkerryEndpoint *project_end;
  SkerryEndpoint *copy_end;
  GCancellable *cancellable;
  void (*report_progress) (const char *stage, double fraction, gpointer user_data); /* Of a long run. */
  gpointer user_data;
} SkerrySyncSetup;

typedef enum
{
  SKERRY_BARRIER_NONE,
  SKERRY_BARRIER_BEFORE, /* Work is about to start in the copy, so dependencies are seeded too. */
  SKERRY_BARRIER_AFTER,
} SkerryBarrier;

SkerrySync *skerry_sync_new (const SkerrySyncSetup *setup);
void skerry_sync_free (SkerrySync *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySync, skerry_sync_free)

/* Blocks. Carries over all that changed before the call. After a failure, free the sync: a new
 * one takes up where it left off. */
gboolean skerry_sync_run (SkerrySync *self, SkerryBarrier barrier, GError **error);
/* Whether changes are left that a later run should try again, although no endpoint wakes. */
gboolean skerry_sync_has_pending (SkerrySync *self);
/* Why a path could not be carried in the last run, as a sentence, or NULL. */
const char *skerry_sync_get_problem (SkerrySync *self);
/* Whether the journal got a write or a waiting version since the last call. */
gboolean skerry_sync_take_changed (SkerrySync *self);
