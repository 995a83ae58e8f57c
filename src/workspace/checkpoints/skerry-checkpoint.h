#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_CHECKPOINT_FIRST,
  SKERRY_CHECKPOINT_PROMPT,  /* Starts a turn. */
  SKERRY_CHECKPOINT_IDLE,    /* Ends it. */
  SKERRY_CHECKPOINT_RESTORE, /* Just before a restore. */
  SKERRY_CHECKPOINT_RESTORED,
  SKERRY_CHECKPOINT_MANUAL,
} SkerryCheckpointKind;

/* One entry in the list of checkpoints. It is a plain value, which belongs to whoever copied it. */
typedef struct
{
  guint id; /* Counts up from 1. */
  SkerryCheckpointKind kind;
  gint64 time;  /* Seconds since 1970. */
  char *prompt; /* Its start on one line, or "". */
} SkerryCheckpoint;

/* In place of an ID: the checkpoint before the last prompt. */
#define SKERRY_LAST_PROMPT 0

/* What to compare or to take back, from a checkpoint on. */
typedef enum
{
  SKERRY_SPAN_TURN,  /* Until the turn that it starts ended. */
  SKERRY_SPAN_SINCE, /* Until now. */
} SkerrySpan;

SkerryCheckpoint *skerry_checkpoint_copy (const SkerryCheckpoint *self);
void skerry_checkpoint_free (SkerryCheckpoint *self);
/* "first", "prompt", "idle", "restore", "restored" or "manual". */
const char *skerry_checkpoint_kind_to_string (SkerryCheckpointKind kind);
/* Such as "Before “Fix the tests”", in the user's language. */
char *skerry_checkpoint_describe (const SkerryCheckpoint *self);
/* @prompt may be NULL. */
char *skerry_checkpoint_shorten_prompt (const char *prompt);
