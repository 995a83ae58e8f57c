#pragma once

#include "runtime/skerry-runtime.h"

/* What a sandbox's checkpoints cover besides the journal. It is made for one request to SkerryHistory and filled in by
 * the owner, so that a worker can read it. */
typedef struct
{
  SkerryRuntime *runtime; /* May be NULL. */
  GHashTable *sidecars;   /* The ID of a service's data to its container, or to NULL while that does not run. */
  GPtrArray *uncovered;   /* The names of the other services, whose data cannot be dumped. */
  gboolean is_mounted;    /* The container has the project itself, so the journal does not see what it writes. */
} SkerryScope;

SkerryScope *skerry_scope_new (void);
void skerry_scope_free (SkerryScope *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryScope, skerry_scope_free)
