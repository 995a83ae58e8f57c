#pragma once

#include "workspace/history/skerry-timeline.h"

/* A project and its copy with a real sync between them, and the folder "outside" beside them. */
extern char *project;
extern SkerryWorkspace *workspace;
extern SkerryCall call;

void add_test (const char *name, void (*test) (void));
int run_tests (void);

/* These run a script, which must succeed: as the user in the project, or as the sandbox in the copy. Only the second
 * runs the sync, before and after. */
void sh (const char *script);
void inside (const char *script);
void assert_output (const char *script, const char *expected);
/* Every path in the project with its type, mode and content. */
char *scan (void);
void assert_scan (const char *expected);
/* Runs a statement on the journal, and gives the first column of its first row. */
gint64 sql (const char *statement);

/* The timeline, prepared for one call. */
SkerryTimeline *timeline (void);
/* As after a restart, with the project at @folder beside the others. */
void reopen (const char *folder);
/* Call it before the first sync. */
void let_commits_out (void);
/* Runs @script in the copy between the two checkpoints of a turn. */
void turn (const char *script);
void begin_turn (void);
void end_turn (void);
SkerryDiff *diff_last_turn (void);
SkerryOutcome *restore (guint checkpoint, SkerrySpan span, const char *path, SkerryConflictPolicy policy);
SkerryOutcome *undo (SkerryConflictPolicy policy);
/* Undoes the last turn, which must go without question and leave nothing. */
void undo_cleanly (void);

/* These compare labels joined by spaces; a flagged change has a ! after it. */
void assert_diff (SkerryDiff *diff, const char *expected);
void assert_changes (const char *expected);
void assert_labels (GPtrArray *labels, const char *expected);
void assert_omissions (GPtrArray *omissions, const char *expected);
