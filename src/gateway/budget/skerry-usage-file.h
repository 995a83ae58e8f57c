#pragma once

#include "gateway/budget/skerry-usage.h"

#include <gio/gio.h>

/* The file in which the ledger keeps its rows: a line of JSON each time that one changes, of which the last counts.
 *
 * It is apart from the database because a model request waits for its line. A thread of its own appends that without
 * an fsync, which takes microseconds and is enough to outlive the process. The ledger owns it, on the main thread. */
typedef struct _SkerryUsageFile SkerryUsageFile;

/* Blocks. The caller must hold the database's lock. A file that is missing is made, and lines that are damaged are
 * passed over. */
SkerryUsageFile *skerry_usage_file_open (const char *path, GError **error);
/* Blocks until all lines are on disk. */
void skerry_usage_file_free (SkerryUsageFile *self);

/* The SkerryUsageRow that it had when it was opened. Call it once. */
GPtrArray *skerry_usage_file_steal_rows (SkerryUsageFile *self);

/* Replaces the row with the same key. One without requests is forgotten. @task, which may be NULL, is taken, and
 * returns TRUE once the line is written. A line that cannot be is tried again with the next. */
void skerry_usage_file_put (SkerryUsageFile *self, const SkerryUsageRow *row, GTask *task);
