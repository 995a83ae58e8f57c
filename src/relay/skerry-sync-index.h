#pragma once

#include "relay/skerry-sync-protocol.h"

#include <stdbool.h>

/* What the relay last reported of a folder, so that it can report what has changed since. It watches with inotify, and
 * scans the folders for which there is no watch, or all of them after the queue has overflowed. */
typedef struct SkerrySyncIndex SkerrySyncIndex;

typedef void (*SkerrySyncReportFunc) (const char *path, const SkerryFileState *state);

SkerrySyncIndex *skerry_sync_index_new (int root, SkerrySyncReportFunc report);
void skerry_sync_index_add_rule (SkerrySyncIndex *self, const char *path, bool left_out);
/* Reports everything, and starts watching. */
void skerry_sync_index_start (SkerrySyncIndex *self, SkerryFileFlags flags);
/* Reports all that has changed. */
void skerry_sync_index_update (SkerrySyncIndex *self);
/* The relay itself made @path so, which is not to be reported. */
void skerry_sync_index_note (SkerrySyncIndex *self, const char *path, uint64_t stamp);
/* Skerry was shown this version of @path. If that is not the reported one, even a change back has to be reported. */
void skerry_sync_index_note_seen (SkerrySyncIndex *self, const char *path, uint64_t stamp);
/* Which of the opaque kinds @path is, if any. @folder has it under @name. */
SkerryFileFlags skerry_sync_index_classify (SkerrySyncIndex *self, const char *path, int folder, const char *name,
                                            uint32_t mode);

/* Readable when there are events to take, or -1. */
int skerry_sync_index_get_fd (SkerrySyncIndex *self);
/* Takes them, and says whether an update may have something to report. */
bool skerry_sync_index_take_events (SkerrySyncIndex *self);
/* After how many milliseconds to update even without an event, or -1. */
int skerry_sync_index_get_interval (SkerrySyncIndex *self);
