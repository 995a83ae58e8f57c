#pragma once

#include "workspace/history/skerry-journals.h"

/* The window's list of every journal, for the cards, the History page and notifications. It reads the list again when
 * one appears, or the number of files that wait in one changes. There is one for the program, on the main thread.
 *
 * Signals "changed": the list was read. "more-waiting" (SkerryJournalInfo): a file has begun to wait there. */
#define SKERRY_TYPE_JOURNAL_WATCHER (skerry_journal_watcher_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJournalWatcher, skerry_journal_watcher, SKERRY, JOURNAL_WATCHER, GObject)

SkerryJournalWatcher *skerry_journal_watcher_get (void);
/* SkerryJournalInfo, until the next "changed". NULL before the first. */
GPtrArray *skerry_journal_watcher_get_journals (SkerryJournalWatcher *self);
/* The held files and conflicts of @id. */
guint skerry_journal_watcher_count_waiting (SkerryJournalWatcher *self, const char *id);
/* Whether the copy of @id has been removed. */
gboolean skerry_journal_watcher_is_retired (SkerryJournalWatcher *self, const char *id);
void skerry_journal_watcher_refresh (SkerryJournalWatcher *self);
/* While anybody follows, every change to a history has the list read again. The calls are counted. */
void skerry_journal_watcher_follow (SkerryJournalWatcher *self, gboolean follow);
/* Removes the journal of a sandbox that has been deleted. */
void skerry_journal_watcher_erase (SkerryJournalWatcher *self, const char *id);
