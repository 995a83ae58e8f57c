#pragma once

#include <gio/gio.h>

/* How far the making of a sandbox is. Properties: "stage" (in words) and "fraction" (negative when unknown).
 * Signal "output" (const char *): more of the build's log, as plain UTF-8.
 * Signal "notice" (const char *): a sentence that the user should see even without the log, which has it too. */
#define SKERRY_TYPE_PROGRESS (skerry_progress_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProgress, skerry_progress, SKERRY, PROGRESS, GObject)

SkerryProgress *skerry_progress_new (void);
/* One that tells nobody, for a worker that reads a log itself with skerry_progress_dup_kept_log(). Of a very long log
 * it keeps the end. */
SkerryProgress *skerry_progress_new_keeping (void);
char *skerry_progress_dup_kept_log (SkerryProgress *self);
const char *skerry_progress_get_stage (SkerryProgress *self);
double skerry_progress_get_fraction (SkerryProgress *self);

/* From any thread; the main loop hears of them in batches, with stages and output in their order. @self may be NULL. */
void skerry_progress_report (SkerryProgress *self, const char *stage, double fraction);
void skerry_progress_log (SkerryProgress *self, const char *text);
void skerry_progress_add_notice (SkerryProgress *self, const char *sentence);

/* On the main thread: tells now what has been reported. */
void skerry_progress_flush (SkerryProgress *self);
