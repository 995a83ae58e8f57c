#pragma once

#include "workspace/git/skerry-git-mirror.h"
#include "workspace/sync/skerry-aliases.h"
#include "workspace/sync/skerry-pending.h"

/* Settles differences, a batch at a time: reads both sides, decides, saves in the journal what is about to be replaced,
 * and only then writes. A SkerrySync owns it, and shares its thread. */
typedef struct _SkerryCarrier SkerryCarrier;

typedef enum
{
  SKERRY_BATCH_REMOVALS, /* What needs anything else is left pending. */
  SKERRY_BATCH_ANYTHING,
  SKERRY_BATCH_DATABASE, /* The files of one SQLite database, which go one way together or not at all. */
} SkerryBatchKind;

/* Everything is borrowed, and outlives the carrier. */
SkerryCarrier *skerry_carrier_new (const SkerryRules *rules, SkerryJournal *journal,
                                   SkerryEndpoint *const ends[SKERRY_N_SIDES], SkerryPending *pending,
                                   SkerryGitMirror *git, SkerryAliases *aliases);
void skerry_carrier_free (SkerryCarrier *self);

/* Blocks. Those of up to SKERRY_ENDPOINT_WINDOW @differences that it settles are removed from the pending and freed. */
gboolean skerry_carrier_settle (SkerryCarrier *self, SkerryDifference *const *differences, guint count,
                                SkerryBatchKind kind, GError **error);
/* Blocks. Stops holding what does not travel any more, such as the links of a Python environment that got its marker
 * last. */
void skerry_carrier_drop_stranded (SkerryCarrier *self);

/* The set of paths of which the copy has a substitute. */
GHashTable *skerry_carrier_get_hidden (SkerryCarrier *self);
/* Why a path could not be carried to @destination since the last call, or NULL. */
char *skerry_carrier_take_problem (SkerryCarrier *self, SkerrySide destination);
/* Whether the journal got a write or a waiting version since the last call. */
gboolean skerry_carrier_take_changed (SkerryCarrier *self);
