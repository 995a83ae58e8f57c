#pragma once

#include "workspace/sync/skerry-aliases.h"
#include "workspace/sync/skerry-baseline.h"

/* The three-way comparison of one path. It changes nothing. */

/* The content of text files up to this size is kept, so that they can be merged. */
#define SKERRY_MAX_MERGE_SIZE ((gsize) 1024 * 1024)

/* What one side has. Its mode is as skerry_mode_tidy() gives it. */
typedef struct
{
  SkerryVersion version;
  GBytes *bytes; /* NULL unless it was read and is small. */
  gboolean has_changed;
  gboolean has_new_time;
} SkerryHolding;

/* Everything is borrowed. */
typedef struct
{
  SkerryJournal *journal;
  const char *path;
  SkerryAliases *aliases;
  const SkerryAgreement *agreement;
  SkerryHolding project; /* For a secret, its substitute. */
  SkerryHolding copy;
  gboolean is_hidden;
  gboolean user_wins;
  gboolean copy_wins;
} SkerryComparison;

typedef enum
{
  SKERRY_ACTION_AGREE, /* Nothing is to be carried. */
  SKERRY_ACTION_IN,
  SKERRY_ACTION_OUT,
  SKERRY_ACTION_MERGE, /* The merged version goes to the project, and comes in from there. */
  SKERRY_ACTION_HOLD,
} SkerryAction;

typedef struct
{
  SkerryAction action;
  gboolean is_conflict; /* The copy's version is to be kept for the user. */
  GBytes *merged;       /* The caller owns it. */
  guint32 merged_mode;
} SkerryDecision;

/* Without set-ID bits, and with what the owner needs to read it, so that undo can. */
guint32 skerry_mode_tidy (guint32 mode);
gboolean skerry_is_mergeable (GBytes *content);
/* NULL unless all three are mergeable and merge cleanly. */
GBytes *skerry_merge_texts (GBytes *ancestor, GBytes *ours, GBytes *theirs);
/* Blocks. */
SkerryDecision skerry_decide (const SkerryComparison *comparison);
