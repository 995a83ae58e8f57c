#pragma once

#include "sandboxes/skerry-sandboxes.h"
#include "service/inbox/skerry-inbox-entry.h"
#include "service/night/skerry-disk-watch.h"

/* What needs the user, what has failed or finished unread, and what works, across all sandboxes and jobs. It holds
 * nothing that its sources do not: it stores only when an entry was first seen, and whether it has been shown or
 * dismissed. The service owns it, on the main thread.
 *
 * Signal "changed": the entries have been made again, which happens a moment after anything changes. */
#define SKERRY_TYPE_INBOX (skerry_inbox_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInbox, skerry_inbox, SKERRY, INBOX, GObject)

typedef struct
{
  SkerryUsage listed; /* Of the turns in the inbox. */
  SkerryUsage today;  /* These two are of all sandboxes. */
  SkerryUsage yesterday;
} SkerryInboxCost;

SkerryInbox *skerry_inbox_new (SkerryStore *store, SkerryProfiles *profiles, SkerrySandboxes *sandboxes,
                               SkerryCommandRunner *commands, SkerryDiskWatch *disk_watch);

/* Of SkerryInboxEntry, in the order to show them in. It lasts until the next "changed". */
const GPtrArray *skerry_inbox_get_entries (SkerryInbox *self);
const SkerryInboxEntry *skerry_inbox_find (SkerryInbox *self, const char *id);
guint skerry_inbox_count (SkerryInbox *self, SkerryInboxSection section);
/* FALSE while something is starting or being read, so that entries or some of their facts may be missing. */
gboolean skerry_inbox_is_complete (SkerryInbox *self);
/* Makes the entries again now. */
void skerry_inbox_refresh (SkerryInbox *self);

SkerryInboxCost skerry_inbox_get_cost (SkerryInbox *self);
/* "These turns: $4.60 · Today: $1.20 · Yesterday: $3.40", or NULL if nothing was spent. */
char *skerry_inbox_cost_describe (const SkerryInboxCost *self);

/* Whether something has arisen, ended or failed that the window has not shown yet. */
gboolean skerry_inbox_has_news (SkerryInbox *self);
void skerry_inbox_mark_shown (SkerryInbox *self);

/* These three refresh it. A turn that is dismissed counts as read. */

/* Fails with SKERRY_ERROR_NOT_FOUND, or with SKERRY_ERROR_CONFLICT for an entry that cannot be dismissed. */
gboolean skerry_inbox_dismiss (SkerryInbox *self, const char *id, GError **error);
void skerry_inbox_dismiss_section (SkerryInbox *self, SkerryInboxSection section);
/* Does nothing unless it has ended. */
void skerry_inbox_dismiss_job (SkerryInbox *self, SkerryJob *job);
