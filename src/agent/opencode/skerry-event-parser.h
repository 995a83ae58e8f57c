#pragma once

#include <glib.h>

/* Splits a text/event-stream into the data of its events, however its bytes arrive. It does no I/O, and belongs to
 * whoever reads the stream. */
typedef struct _SkerryEventParser SkerryEventParser;

/* An event with a line or data longer than @limit bytes is skipped. */
SkerryEventParser *skerry_event_parser_new (gsize limit);
void skerry_event_parser_free (SkerryEventParser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEventParser, skerry_event_parser_free)

/* Reads from @bytes to the end of the next event and returns its data, or to the end of @bytes and returns NULL.
 * Advances @bytes and @length. */
GString *skerry_event_parser_read (SkerryEventParser *self, const char **bytes, gsize *length);
