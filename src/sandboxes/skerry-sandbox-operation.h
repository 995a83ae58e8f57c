#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-group.h"
#include "sandboxes/skerry-record.h"
#include "sandboxes/skerry-sandboxes.h"

/* One operation on one sandbox. It runs on a thread of its own, and shares nothing there that is not thread-safe. */
typedef struct _SkerrySandboxOperation SkerrySandboxOperation;
typedef gboolean (*SkerrySandboxOperationFunc) (SkerrySandboxOperation *job, GError **error);

struct _SkerrySandboxOperation
{
  SkerrySandboxOperationFunc run;
  SkerryOperation operation; /* What the user is shown meanwhile. */
  SkerrySandbox *sandbox;    /* For the main thread alone. NULL while one is created. */

  SkerryServer *server; /* Likewise. */
  SkerryDocker *docker; /* NULL only to delete a sandbox of another engine. */
  SkerryDisk *disk;
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryProfiles *profiles;
  SkerryProgress *progress;
  GCancellable *cancellable;
  SkerrySpec *spec; /* To create or edit. */
  SkerryKeyStorage key_storage;
  GStrv hosts_before; /* Those that the sandbox allowed when an edit was asked for. */

  SkerryRecord *record; /* The sandbox's before the job, and what the store holds after it. */
  GPtrArray *group;     /* Its containers afterwards, or NULL if the engine did not say. */
  char *notice;         /* Something that the user should hear of. */
};

void skerry_sandbox_operation_free (SkerrySandboxOperation *job);

gboolean skerry_sandbox_operation_create (SkerrySandboxOperation *job, GError **error);
gboolean skerry_sandbox_operation_edit (SkerrySandboxOperation *job, GError **error);
gboolean skerry_sandbox_operation_start (SkerrySandboxOperation *job, GError **error);
gboolean skerry_sandbox_operation_stop (SkerrySandboxOperation *job, GError **error);
gboolean skerry_sandbox_operation_restart (SkerrySandboxOperation *job, GError **error);
gboolean skerry_sandbox_operation_delete (SkerrySandboxOperation *job, GError **error);
/* Puts right what happened behind Skerry's back: leftovers of an edit that was cut short, sidecars of a container that
 * was restarted, and hidden files that lost their cover. */
gboolean skerry_sandbox_operation_reconcile (SkerrySandboxOperation *job, GError **error);
/* For an edit that was cut short where its only leftover is a network. */
gboolean skerry_sandbox_operation_drop_network (SkerrySandboxOperation *job, GError **error);
