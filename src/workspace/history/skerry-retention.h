#pragma once

#include "workspace/journal/skerry-journal.h"

/* What a journal forgets. Whoever has it locked may call these, and must commit afterwards. Neither touches the
 * baseline, nor a version that still waits for the user. */

/* Blocks. Drops the turns that are older than SKERRY_RETENTION_DAYS at the time @now, but for the last of them. */
void skerry_retention_expire (SkerryJournal *journal, gint64 now);

/* Blocks. By how many bytes the journal in @folder should shrink, because its disk is nearly full or it is large. */
guint64 skerry_retention_get_excess (const char *folder);
/* Blocks. Drops about @size bytes of the versions that the sandbox itself wrote, the largest first, except for those
 * that the last turn needs. What the user wrote always stays. */
void skerry_retention_make_room (SkerryJournal *journal, guint64 size);
