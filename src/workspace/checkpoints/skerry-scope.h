#pragma once

#include "runtime/skerry-runtime.h"

#define SKERRY_MAX_FILE_SIZE (50 * 1000 * 1000)

typedef struct
{
  gsize file_size;
  guint64 project_size;
  guint files;
  guint64 store_size;
  guint checkpoints;
  guint64 spare_space; /* What saving a sidecar's data leaves free on the disk. */
} SkerryCheckpointLimits;

/* What a sandbox's checkpoints cover. It is a copy of the sandbox's settings, made for one request to SkerryHistory, so
 * that a worker can read it. */
typedef struct
{
  char *project;
  char *repository;       /* A git folder outside the project that the agent has too, or NULL. */
  GHashTable *hidden;     /* A set of paths in the project. */
  SkerryRuntime *runtime; /* May be NULL. */
  GHashTable *sidecars;   /* A service's ID to its container, or to NULL while that does not run. */
  SkerryCheckpointLimits limits;
} SkerryScope;

SkerryScope *skerry_scope_new (const char *project);
void skerry_scope_free (SkerryScope *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryScope, skerry_scope_free)
