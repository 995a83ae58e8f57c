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
  SKERRY_CHECKPOINT_COMMAND, /* Starts the turn of a command. */
  SKERRY_CHECKPOINT_EXITED,  /* Ends it. */
} SkerryCheckpointKind;

/* One entry in the list of checkpoints. It is a plain value, which belongs to whoever copied it. */
typedef struct
{
  guint id; /* Counts up from 1. */
  SkerryCheckpointKind kind;
  gint64 time;  /* Seconds since 1970. */
  char *prompt; /* Its start on one line, or "". */
  /* These are about its SKERRY_SPAN_TURN. For one that starts no turn, that is what was written between turns. */
  guint changes; /* How many paths were written, plus one if a service's data changed. */
  guint turns;   /* More than 1 if turns overlapped. */
  gboolean undone;
} SkerryCheckpoint;

/* In place of an ID: the last turn that is not undone, with what was written between turns since. A restore also
 * passes over turns that changed nothing. */
#define SKERRY_LAST_PROMPT 0

/* What to compare or to take back, from a checkpoint on. */
typedef enum
{
  SKERRY_SPAN_TURN,  /* Until the next checkpoint that the user did not take. */
  SKERRY_SPAN_SINCE, /* Until now. */
} SkerrySpan;

SkerryCheckpoint *skerry_checkpoint_copy (const SkerryCheckpoint *self);
void skerry_checkpoint_free (SkerryCheckpoint *self);
/* "first", "prompt", "idle", "restore", "restored", "manual", "command" or "exited". */
const char *skerry_checkpoint_kind_to_string (SkerryCheckpointKind kind);
/* @name may be NULL. */
gboolean skerry_checkpoint_kind_from_string (const char *name, SkerryCheckpointKind *kind);
gboolean skerry_checkpoint_kind_starts_turn (SkerryCheckpointKind kind);
/* Such as "Before “Fix the tests”", in the user's language. */
char *skerry_checkpoint_describe (const SkerryCheckpoint *self);
/* The one that starts the turn of @command, as a checkpoint has it, which began at @time. NULL if that changed nothing,
 * since its checkpoint then went when it ended, and if either pointer is NULL. */
const SkerryCheckpoint *skerry_checkpoints_find_command (const GPtrArray *checkpoints, const char *command,
                                                         gint64 time);
/* @prompt may be NULL. */
char *skerry_checkpoint_shorten_prompt (const char *prompt);
