#pragma once

#include "workspace/history/skerry-delta.h"
#include "workspace/skerry-workspace.h"

/* Fills in a SkerryDiff. These calls lock the journal for one file at a time and compare with it unlocked, so a large
 * diff does not hold up the sync. */

/* Longer texts are not compared by lines. */
#define SKERRY_MAX_TEXT_SIZE (2 * 1000 * 1000)

/* The two versions of a change, which is all that its patch needs. */
typedef struct
{
  SkerryEdit edit;
  GBytes *contents[2]; /* Before and after, each only if it is not in the journal. */
} SkerrySides;

/* It borrows its members, and lives on its maker's stack. */
typedef struct
{
  SkerryWorkspace *workspace;
  SkerryDiff *diff;
  SkerryDiffFlags flags;
  gsize patches_size;
} SkerryReport;

/* Blocks. Adds the changes of @deltas. */
gboolean skerry_report_add_deltas (SkerryReport *self, GPtrArray *deltas, GCancellable *cancellable, GError **error);
/* Blocks. Adds one change, and takes the contents of @sides. With @is_secret it shows no lines. */
SkerryChange *skerry_report_add_file (SkerryReport *self, const char *path, const SkerrySides *sides,
                                      gboolean is_secret);
/* Blocks. Likewise for a service's data. Without both texts it has no lines. */
void skerry_report_add_data (SkerryReport *self, const char *path, const char *label, GBytes *before, GBytes *after);
/* Puts the flagged changes first. */
void skerry_report_finish (SkerryReport *self);

/* Blocks. */
char *skerry_report_patch (SkerryWorkspace *workspace, SkerryDiff *diff, const SkerryChange *change, GError **error);
