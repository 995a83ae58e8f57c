#pragma once

#include <gio/gio.h>

/* A summary describes a service's data in sorted lines, one for each item. A line ends with a space and the time at
 * which its item expires, in milliseconds since 1970, or 0 for never. */

/* Blocks. Whether they have the same lines, apart from those that have expired at @now, in milliseconds since 1970. A
 * summary that cannot be read matches none. Lines may be of any length, and need no memory. */
gboolean skerry_summaries_match (GInputStream *a, GInputStream *b, gint64 now);
