#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Times as people read them, in the window and on the command line. Each is given in microseconds since 1970 and
 * written in the local time zone. One that is 0 or less, or beyond the calendar, gives "". Any thread may use these.
 *
 * None says "today" or "5 minutes ago", which would become untrue in a window that stays open. */

/* "25 Dec", or "25 Dec 2025" in another year. */
char *skerry_format_day (gint64 unix_us);
/* "14:03" */
char *skerry_format_time_of_day (gint64 unix_us);
/* "25 Dec, 14:03" */
char *skerry_format_moment (gint64 unix_us);
/* "25 Dec, 14:03:59", for lists in which a minute holds many entries. */
char *skerry_format_exact_moment (gint64 unix_us);

/* The two largest units: "42 s", "3 min 5 s", "2 h" or "1 d 4 h". Anything shorter than a second is "<1 s". */
char *skerry_format_duration (gint64 us);

/* 0 for NULL. */
gint64 skerry_date_time_to_us (GDateTime *time);

G_END_DECLS
