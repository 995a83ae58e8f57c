#pragma once

#include "sandboxes/operations/skerry-sandbox-operation.h"
#include "sandboxes/skerry-engine-watcher.h"
#include "sandboxes/skerry-sandbox.h"

/* Acts on one sandbox. It runs the operations one at a time on worker threads, shows their outcome on the
 * SkerrySandbox, and queues repairs when the engine's list shows that they are needed. It is for the main thread, and
 * belongs to SkerrySandboxes.
 *
 * Signal "finished" (gboolean urgent): an operation has ended, and the phase may have changed. Events that came
 * meanwhile were passed over, so the engine should be asked again: at once if it is urgent, else a little later. */
#define SKERRY_TYPE_SANDBOX_CONTROLLER (skerry_sandbox_controller_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySandboxController, skerry_sandbox_controller, SKERRY, SANDBOX_CONTROLLER, GObject)

typedef enum
{
  SKERRY_PHASE_NEW, /* It has not been created yet. */
  SKERRY_PHASE_ACTIVE,
  SKERRY_PHASE_PENDING_DELETE, /* Half made or half deleted. The rest is removed when the engine can be reached. */
  SKERRY_PHASE_DELETED,
} SkerrySandboxPhase;

/* Everything is borrowed. */
typedef struct
{
  SkerryOperationKind kind;
  const SkerrySpec *spec; /* To create or edit. It has been checked. */
  SkerryKeyStorage key_storage;
  SkerryProgress *progress;          /* May be NULL. */
  guint port;                        /* To forward, or not. */
  const SkerryMcpChange *mcp_change; /* Unlike the rest, it must last until the operation has ended. */
} SkerryOperationRequest;

/* Takes @record, which is NULL for a sandbox that is still to be created. */
SkerrySandboxController *skerry_sandbox_controller_new (SkerrySandboxContext *context, SkerryRecord *record);
SkerrySandboxPhase skerry_sandbox_controller_get_phase (SkerrySandboxController *self);
/* NULL until it is created, and if that failed and left nothing. */
SkerrySandbox *skerry_sandbox_controller_get_sandbox (SkerrySandboxController *self);

/* Queues what the user asked for. Stop, Restart and Delete cancel a repair that is ahead of them. */
void skerry_sandbox_controller_run_async (SkerrySandboxController *self, const SkerryOperationRequest *request,
                                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_sandbox_controller_run_finish (SkerrySandboxController *self, GAsyncResult *result, GError **error);

/* What SkerryEngineWatcherFuncs tells of the sandbox's server. The first returns what `listed` does. */
gboolean skerry_sandbox_controller_apply_list (SkerrySandboxController *self, const SkerryGroupList *list);
void skerry_sandbox_controller_handle_event (SkerrySandboxController *self, const SkerryRuntimeEvent *event);
void skerry_sandbox_controller_forget_runtime (SkerrySandboxController *self);

/* A profile, or the variables and files of a sandbox, have changed. */
void skerry_sandbox_controller_follow_profiles (SkerrySandboxController *self);
