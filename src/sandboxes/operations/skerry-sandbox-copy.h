#pragma once

#include "sandboxes/spec/skerry-record.h"
#include "workspace/skerry-workspace.h"

/* The private copy of an agent sandbox, for one operation on a worker thread. Everything here is borrowed. For a record
 * without a copy, the functions do nothing. */
typedef struct
{
  SkerryRuntime *runtime;
  SkerryWorkspace *workspace;
  SkerryProgress *progress;
  GCancellable *cancellable;
} SkerrySandboxCopy;

/* Blocks. Brings the copy up to date if the container of @record runs. The workspace must not be attached to it. */
gboolean skerry_sandbox_copy_fill (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error);
/* Blocks for a few seconds at most. Before containers stop: brings changes out through the attached workspace, and has
 * that detached. Returns whether it is sure that none is left inside. */
gboolean skerry_sandbox_copy_drain (const SkerrySandboxCopy *self);
/* Blocks. See skerry_private_copy_rescue(). */
gboolean skerry_sandbox_copy_rescue (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error);
/* Blocks. Whether the last sync found commits that the project does not have. */
gboolean skerry_sandbox_copy_has_commits (const SkerrySandboxCopy *self);

/* Blocks. These two are for a @record that is the first with a copy. The first removes what an earlier attempt left,
 * before the containers are made. The second follows that, and keeps the dependencies that @old had installed. */
gboolean skerry_sandbox_copy_clear (const SkerrySandboxCopy *self, const SkerryRecord *record, GError **error);
gboolean skerry_sandbox_copy_inherit (const SkerrySandboxCopy *self, const SkerryRecord *record,
                                      const SkerryRecord *old, GError **error);
/* Blocks. Once @record has replaced @old, removes the volumes in the workspace that only @old had. */
void skerry_sandbox_copy_retire (const SkerrySandboxCopy *self, const SkerryRecord *record, const SkerryRecord *old);
