#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-objects.h"

typedef struct
{
  SkerryCheckpoint checkpoint;
  git_oid tree;
} SkerryCheckpointIndexEntry;

/* The list of checkpoints. It is one file, which is replaced whole once the objects that it names are on the disk. Its
 * SkerryCheckpointStore owns it, and shares its thread. */
typedef struct
{
  char *project;
  GPtrArray *entries; /* Oldest first. */
  guint next_id;
  gboolean holds_data;
  git_oid rules; /* The accepted ignore rules; zero before the first checkpoint. */
  guint64 project_size;
  guint64 store_size;
} SkerryCheckpointIndex;

/* Blocks. A file that does not exist is an empty index. */
SkerryCheckpointIndex *skerry_checkpoint_index_load (const char *file, GError **error);
/* Blocks. */
gboolean skerry_checkpoint_index_save (SkerryCheckpointIndex *self, const char *file, GError **error);
void skerry_checkpoint_index_free (SkerryCheckpointIndex *self);

SkerryCheckpointIndexEntry *skerry_checkpoint_index_add (SkerryCheckpointIndex *self, SkerryCheckpointKind kind,
                                                         const char *prompt, const git_oid *tree);
/* @id may be SKERRY_LAST_PROMPT. */
SkerryCheckpointIndexEntry *skerry_checkpoint_index_find (SkerryCheckpointIndex *self, guint id, GError **error);
/* The checkpoint that ends the turn or restore that @start begins, or NULL. */
SkerryCheckpointIndexEntry *skerry_checkpoint_index_find_end (SkerryCheckpointIndex *self,
                                                              SkerryCheckpointIndexEntry *start);
