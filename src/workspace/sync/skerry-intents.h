#pragma once

#include "workspace/sync/skerry-baseline.h"
#include "workspace/sync/skerry-endpoint.h"

/* The changes that were asked of an endpoint and are not yet known to be made. Without them, a version that was carried
 * just before a crash or a cut link would afterwards look like an edit by the side that received it. */
typedef struct
{
  SkerrySide side;
  guint64 expected;
  gint64 write;     /* Its row in the journal, or 0. */
  gboolean settles; /* Both sides then have @version. */
  gboolean hidden;
  SkerryVersion version;
} SkerryIntent;

/* Blocks. */
void skerry_intents_add (SkerryJournal *journal, const char *path, const SkerryIntent *intent);
/* Blocks. */
void skerry_intents_clear (SkerryJournal *journal);
/* Blocks. Finds out which were made, and brings the journal up to date. */
void skerry_intents_resolve (SkerryJournal *journal, SkerryEndpoint *const ends[SKERRY_N_SIDES]);
