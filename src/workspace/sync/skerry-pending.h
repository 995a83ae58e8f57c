#pragma once

#include "workspace/rules/skerry-rules.h"
#include "workspace/sync/skerry-baseline.h"
#include "workspace/sync/skerry-endpoint.h"

/* A path on which the project and its copy may differ. */
typedef struct
{
  SkerryFileState sides[SKERRY_N_SIDES];
  guint8 is_known[SKERRY_N_SIDES]; /* A side that has not been reported is taken to be as last agreed. */
  guint8 needs_stat;               /* Both sides are to be looked at again. */
  guint8 needs_filter;             /* What counts as a secret has changed. */
  guint8 user_wins;                /* The copy's version cannot come out. */
  guint8 is_needed;                /* It is a folder in which something is to be put. */

  /* These hold for one run. */
  guint8 attempts;
  guint8 rests;
  char path[];
} SkerryDifference;

typedef enum
{
  SKERRY_FLOW_BOTH,
  SKERRY_FLOW_OUT, /* It lies in a cache of the project's, which a command's output replaces. */
  SKERRY_FLOW_NONE,
} SkerryFlow;

/* What the two ends have reported and is yet to be settled, and the opaque paths of each. A SkerrySync owns it. */
typedef struct _SkerryPending SkerryPending;

/* @rules outlive it. */
SkerryPending *skerry_pending_new (const SkerryRules *rules);
void skerry_pending_free (SkerryPending *self);

void skerry_pending_report (SkerryPending *self, SkerrySide side, const char *path, const SkerryFileState *state);
/* Whether something has stopped being opaque, so that changes which were passed over have to be found. */
gboolean skerry_pending_needs_listing (SkerryPending *self);
/* Forgets everything, before both ends report all that they have. */
void skerry_pending_clear (SkerryPending *self);
/* Blocks. After they have: keeps only the paths that are not as last agreed, unless @needs_filter. */
void skerry_pending_compare (SkerryPending *self, SkerryJournal *journal, gboolean needs_filter);

SkerryDifference *skerry_pending_ensure (SkerryPending *self, const char *path);
SkerryDifference *skerry_pending_find (SkerryPending *self, const char *path);
/* Frees it. */
void skerry_pending_remove (SkerryPending *self, SkerryDifference *difference);
guint skerry_pending_count (SkerryPending *self);
/* By path, so that folders come before what is in them. It owns none of them. */
GPtrArray *skerry_pending_list (SkerryPending *self);

SkerryFlow skerry_pending_get_flow (SkerryPending *self, const char *path);
/* Its opaque paths, to their SkerryFileFlags. */
GHashTable *skerry_pending_get_opaque (SkerryPending *self, SkerrySide side);
