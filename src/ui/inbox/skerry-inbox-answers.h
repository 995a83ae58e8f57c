#pragma once

#include <gtk/gtk.h>

#include "service/inbox/skerry-inbox-entry.h"

/* What can be done about an entry of the inbox. All of it goes through the application's actions, as a notification's
 * buttons do, so an answer to a question that has gone does nothing. */

/* Fills @box with the buttons that answer @entry, if it has any. */
void skerry_inbox_entry_add_answers (const SkerryInboxEntry *entry, GtkBox *box);
/* Shows the place that @entry is about. Its entries may be made anew during the call. */
void skerry_inbox_entry_open (const SkerryInboxEntry *entry, GtkWidget *widget);
/* The text to show. For a permission, that is the request with its diff, and only its start if that is long. */
char *skerry_inbox_entry_dup_text (const SkerryInboxEntry *entry);
