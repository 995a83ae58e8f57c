#pragma once

#include "workspace/sync/skerry-baseline.h"
#include "workspace/sync/skerry-sync.h"

/* A real sync without an engine: the copy is another folder on this computer, with a relay of its own. */
typedef struct
{
  SkerryProject *project;
  char *copy;         /* A folder, or the socket of a stand-in for its relay. */
  SkerryRules *rules; /* It may be changed while the rig is not connected. */
  SkerryEndpoint *ends[SKERRY_N_SIDES];
  SkerrySync *sync;
} Rig;

/* Both folders exist, and their paths are absolute and without links. */
Rig *rig_new (const char *project, const char *copy);
void rig_free (Rig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Connects if need be, and runs the sync once. @journal must be the same until it disconnects, as a failure does. */
gboolean rig_run (Rig *self, SkerryJournal *journal, SkerryBarrier barrier, GError **error);
void rig_disconnect (Rig *self);
