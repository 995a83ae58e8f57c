#pragma once

#include <glib.h>

/* No more than this is held for a caller: past either limit, the oldest lines are dropped. */
#define SKERRY_LOGS_MAX_LINES 100000
#define SKERRY_LOGS_MAX_BYTES (32 * 1024 * 1024)

/* One line of a container's log. It never changes, and any thread may hold a reference. */
typedef struct
{
  gint64 time; /* Nanoseconds since 1970; 0 when the engine gave none. */
  gboolean is_stderr;
  gsize length;
  char message[]; /* UTF-8 with no line break, colour code or other control character but tabs. */
} SkerryLogLine;

/* @bytes may be anything. */
SkerryLogLine *skerry_log_line_new (gint64 time, gboolean is_stderr, const char *bytes, gsize length);
SkerryLogLine *skerry_log_line_ref (SkerryLogLine *self);
void skerry_log_line_unref (gpointer self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryLogLine, skerry_log_line_unref)

/* As the engine writes it: 2025-01-31T12:00:00.123456789Z. */
char *skerry_log_line_dup_time (const SkerryLogLine *self);

/* How many of the oldest @lines must go for the rest to fit @max_lines and SKERRY_LOGS_MAX_BYTES. */
guint skerry_log_lines_count_excess (GPtrArray *lines, guint max_lines);
