#pragma once

#include "workspace/checkpoints/skerry-checkpoint-store.h"

/* A project, with the folders "outside" and "store" beside it. */
extern SkerryScope *scope;
extern SkerryCheckpointStore *store;

void add_test (const char *name, void (*test) (void));
int run_tests (void);

/* Runs a script in the project. It must succeed. */
void sh (const char *script);
void assert_output (const char *script, const char *expected);
/* Every path in the project with its type, mode and content. */
char *scan (void);
void assert_scan (const char *expected);

/* As after a restart. */
void reopen (void);
void take (SkerryCheckpointKind kind);
/* Runs @script between the two checkpoints of a turn. */
void turn (const char *script);
SkerryDiff *diff_last_turn (void);
SkerryOutcome *restore (guint checkpoint, SkerrySpan span, const char *path, SkerryConflictPolicy policy);
SkerryOutcome *undo (SkerryConflictPolicy policy);
/* Undoes the last turn, which must go without question and leave nothing. */
void undo_cleanly (void);

/* These compare labels joined by spaces; a flagged change has a ! after it. */
void assert_changes (const char *expected);
void assert_labels (GPtrArray *labels, const char *expected);
void assert_omissions (GPtrArray *omissions, const char *expected);
void assert_uncovered (const char *expected);
