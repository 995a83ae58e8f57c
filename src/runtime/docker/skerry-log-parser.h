#pragma once

#include "runtime/logs/skerry-log-line.h"

/* A longer line goes on in the next one. */
#define SKERRY_LOG_MAX_LINE_BYTES (1024 * 1024)

/* Turns the engine's log stream, asked for with timestamps and cut anywhere, into lines. */
typedef struct _SkerryLogParser SkerryLogParser;

/* A container with a terminal has no frames in its log. */
SkerryLogParser *skerry_log_parser_new (gboolean framed);
void skerry_log_parser_free (SkerryLogParser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryLogParser, skerry_log_parser_free)

/* Both add SkerryLogLine to @lines; the second those that the stream left unfinished. */
void skerry_log_parser_feed (SkerryLogParser *self, const guint8 *data, gsize length, GPtrArray *lines);
void skerry_log_parser_finish (SkerryLogParser *self, GPtrArray *lines);
