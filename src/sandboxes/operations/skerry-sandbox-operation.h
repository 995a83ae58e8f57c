#pragma once

#include "profiles/skerry-profiles.h"
#include "runtime/skerry-runtime.h"
#include "sandboxes/operations/skerry-sandbox-keys.h"
#include "sandboxes/spec/skerry-record.h"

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
  /* Puts right what happened behind Skerry's back: leftovers of an edit that was cut short, sidecars of a container
   * that was restarted, and hidden files that are no longer masked. */
  SKERRY_RUN_RECONCILE,
  /* For an edit that was cut short where its only leftover is a network. */
  SKERRY_RUN_DROP_NETWORK,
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

  SkerrySpec *spec; /* To create or edit. The keys that it lacks are looked up and added to it. */
  SkerryKeyStorage key_storage;
  GStrv hosts_before; /* Those that the sandbox allowed when an edit was asked for. */

  SkerryProgress *progress; /* May be NULL. */
  GCancellable *cancellable;
} SkerryOperationInput;

typedef struct
{
  SkerryRecord *record; /* The sandbox's afterwards, also after a failure. */
  SkerryGroup *group;   /* Its containers afterwards, or NULL if the runtime did not say. */
  char *notice;         /* Something that the user should hear of, or NULL. */
} SkerryOperationOutcome;

/* Blocks. @outcome is filled whether or not it succeeds. */
gboolean skerry_sandbox_operation_run (const SkerryOperationInput *input, SkerryOperationOutcome *outcome,
                                       GError **error);
void skerry_operation_outcome_clear (SkerryOperationOutcome *self);
