#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "workspace/history/skerry-history.h"

/* Marks each undo in a sandbox's log of turns, by whichever door it came, and tells the agent which files went back.
 * It concerns the sessions that made those changes or have worked since, for they may have read them. The sandbox's
 * SkerryTurnWatch owns it, on the main thread. */
#define SKERRY_TYPE_UNDO_NEWS (skerry_undo_news_get_type ())
G_DECLARE_FINAL_TYPE (SkerryUndoNews, skerry_undo_news, SKERRY, UNDO_NEWS, GObject)

/* A note names this many files, and counts the rest. */
#define SKERRY_UNDO_NOTE_MAX_FILES 50

SkerryUndoNews *skerry_undo_news_new (SkerrySandbox *sandbox, SkerryHistory *history);

/* What the model is told. @labels are those of what went back. */
char *skerry_undo_dup_note (const SkerryUndoMark *mark, const GPtrArray *labels);
