#pragma once

#include "profiles/skerry-profiles.h"
#include "runtime/skerry-runtime.h"
#include "sandboxes/operations/skerry-mcp-change.h"
#include "sandboxes/operations/skerry-sandbox-keys.h"
#include "sandboxes/spec/skerry-record.h"
#include "workspace/skerry-workspace.h"

/* The operations on an agent sandbox, as straight-line code for a worker thread. The containers' part of each is
 * SkerryLifecycle's; this adds the record, the keys, the images and the files. SkerrySandboxController queues them. */

typedef enum
{
  SKERRY_RUN_CREATE,
  SKERRY_RUN_EDIT,
  SKERRY_RUN_START,
  SKERRY_RUN_STOP,
  SKERRY_RUN_RESTART,
  SKERRY_RUN_DELETE,
  /* Add a port to those that the spec forwards, or take one out. Unlike an edit, they never replace a container. */
  SKERRY_RUN_FORWARD,
  SKERRY_RUN_UNFORWARD,
  /* Nor does this, which adds, replaces or removes an MCP server. */
  SKERRY_RUN_CHANGE_MCP,
  /* Puts right what happened behind Skerry's back: leftovers of an edit that was cut short, and sidecars of a
   * container that was restarted. */
  SKERRY_RUN_RECONCILE,
  /* For an edit that was cut short where its only leftover is a network. */
  SKERRY_RUN_DROP_NETWORK,
  /* Remakes a running sandbox that an earlier Skerry made without a private copy, or without some variables. */
  SKERRY_RUN_MOVE_TO_COPY,
} SkerryOperationKind;

/* The caller owns all of it, and leaves it alone while the operation runs. */
typedef struct
{
  SkerryOperationKind kind;
  SkerryRuntime *runtime; /* NULL only to delete a sandbox that is out of reach. */
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryProfiles *profiles;
  SkerryRecord *record; /* The sandbox's. For a new one, only its ID, server and engine count. */
  SkerryWorkspace *workspace;
  gboolean drops_changes; /* Delete goes on although changes cannot come out. */

  SkerrySpec *spec; /* To create or edit. The keys that it lacks are looked up and added to it. */
  SkerryKeyStorage key_storage;
  GStrv hosts_before; /* Those that the sandbox allowed when an edit was asked for. */
  guint port;         /* To forward, or not. */
  const SkerryMcpChange *mcp_change;

  SkerryProgress *progress; /* May be NULL. */
  GCancellable *cancellable;
} SkerryOperationInput;

typedef struct
{
  SkerryRecord *record; /* The sandbox's afterwards, also after a failure. */
  SkerryGroup *group;   /* Its containers afterwards, or NULL if the runtime did not say. */
  gboolean has_changes; /* Delete failed, because changes could not come out. */
} SkerryOperationOutcome;

/* Blocks. @outcome is filled whether or not it succeeds. */
gboolean skerry_sandbox_operation_run (const SkerryOperationInput *input, SkerryOperationOutcome *outcome,
                                       GError **error);
void skerry_operation_outcome_clear (SkerryOperationOutcome *self);
