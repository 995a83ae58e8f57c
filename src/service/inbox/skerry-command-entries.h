#pragma once

#include "commands/skerry-command-runner.h"
#include "service/inbox/skerry-inbox-entry.h"

/* What commands have for the inbox: their jobs, their profiles' questions about hosts, and the files that wait in
 * their journals. Some of that is on the disk, and is read in the background. The inbox owns it, on the main thread.
 *
 * Signal "changed": the entries may have. */
#define SKERRY_TYPE_COMMAND_ENTRIES (skerry_command_entries_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandEntries, skerry_command_entries, SKERRY, COMMAND_ENTRIES, GObject)

SkerryCommandEntries *skerry_command_entries_new (SkerryProfiles *profiles, SkerryCommandRunner *commands);
/* Of the jobs that ended after @since, it adds the last run of each command in each project, unless that was
 * cancelled. They lack their last line and their files until they are completed. */
void skerry_command_entries_add (SkerryCommandEntries *self, gint64 since, GPtrArray *entries);
/* Gives the finished jobs among @entries what has been read of them, and has the rest read. Returns whether nothing is
 * left to read. */
gboolean skerry_command_entries_complete (SkerryCommandEntries *self, GPtrArray *entries);
