#pragma once

#include <adwaita.h>

#include "service/inbox/skerry-inbox-entry.h"

/* One entry of the inbox, with the buttons that answer it. It stays with the entry's ID for life. */
#define SKERRY_TYPE_INBOX_ROW (skerry_inbox_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInboxRow, skerry_inbox_row, SKERRY, INBOX_ROW, GtkListBoxRow)

SkerryInboxRow *skerry_inbox_row_new (const SkerryInboxEntry *entry);
const char *skerry_inbox_row_get_id (SkerryInboxRow *self);
/* With @narrow, the buttons get a line of their own. */
void skerry_inbox_row_update (SkerryInboxRow *self, const SkerryInboxEntry *entry, gboolean narrow);
/* Call this when it appears or moves. Its buttons then rest for a moment, so that a click that was meant for another
 * row, such as the second half of a double click, answers nothing. */
void skerry_inbox_row_rest (SkerryInboxRow *self);
void skerry_inbox_row_open (SkerryInboxRow *self);
