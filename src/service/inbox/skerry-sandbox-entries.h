#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "service/inbox/skerry-inbox-entry.h"

/* What an agent sandbox has for the inbox. Use these on the main thread. An entry whose time is not known is left at 0.
 */

/* Adds to @entries all that @sandbox has now, but for a disk pause. */
void skerry_sandbox_add_entries (SkerrySandbox *sandbox, gboolean has_disk_pause, GPtrArray *entries);
/* FALSE while there may be more that is not known yet, as when its agent is starting. */
gboolean skerry_sandbox_knows_entries (SkerrySandbox *sandbox);

/* These two serve commands too. They leave it to the caller to say whose the entries are. */

/* Returns the position of the first that it adds. @owner is the ID of the sandbox or profile. */
guint skerry_inbox_entries_add_hosts (GPtrArray *entries, const char *owner, SkerryGuard *guard);
/* NULL if nothing waits. */
SkerryInboxEntry *skerry_inbox_entries_add_files (GPtrArray *entries, const char *journal_id, guint n_waiting);
