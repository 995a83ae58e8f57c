#pragma once

#include "agent/skerry-agent.h"
#include "base/skerry-masker.h"
#include "runtime/logs/skerry-logs.h"
#include "sandboxes/skerry-spec.h"

/* One sandbox, updated in place for as long as it exists. SkerrySandboxes makes it and acts on it.
 *
 * Each getter below is also a property of that name ("container-id", "status-label"), with change notification. */
#define SKERRY_TYPE_SANDBOX (skerry_sandbox_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySandbox, skerry_sandbox, SKERRY, SANDBOX, GObject)

typedef enum
{
  SKERRY_STATUS_UNKNOWN, /* Its engine is not the one in use, or cannot be reached. */
  SKERRY_STATUS_MISSING, /* Its engine no longer has the container; starting makes it again. */
  SKERRY_STATUS_CREATED,
  SKERRY_STATUS_RUNNING,
  SKERRY_STATUS_EXITED,
  SKERRY_STATUS_PAUSED,
  SKERRY_STATUS_RESTARTING,
  SKERRY_STATUS_REMOVING,
  SKERRY_STATUS_DEAD,
} SkerryStatus;

typedef enum
{
  SKERRY_OPERATION_NONE,
  SKERRY_OPERATION_START,
  SKERRY_OPERATION_STOP,
  SKERRY_OPERATION_RESTART,
  SKERRY_OPERATION_EDIT,
  SKERRY_OPERATION_DELETE,
} SkerryOperation;

/* The way out of a problem. */
typedef enum
{
  SKERRY_REMEDY_NONE,
  SKERRY_REMEDY_RESTART,
  SKERRY_REMEDY_RECREATE, /* With skerry_sandboxes_start_async(). */
  SKERRY_REMEDY_EDIT,
} SkerryRemedy;

#define SKERRY_TYPE_STATUS (skerry_status_get_type ())
GType skerry_status_get_type (void);
#define SKERRY_TYPE_OPERATION (skerry_operation_get_type ())
GType skerry_operation_get_type (void);
#define SKERRY_TYPE_REMEDY (skerry_remedy_get_type ())
GType skerry_remedy_get_type (void);

/* The engine's word, such as "running". */
const char *skerry_status_to_string (SkerryStatus status);

const char *skerry_sandbox_get_id (SkerrySandbox *self);
const char *skerry_sandbox_get_name (SkerrySandbox *self);
const char *skerry_sandbox_get_project (SkerrySandbox *self);
const char *skerry_sandbox_get_image (SkerrySandbox *self);
/* NULL while there is no container. */
const char *skerry_sandbox_get_container_id (SkerrySandbox *self);
const SkerrySpec *skerry_sandbox_get_spec (SkerrySandbox *self);
/* TRUE for a container that another program made: it has no agent, link or guard until it is edited. */
gboolean skerry_sandbox_get_foreign (SkerrySandbox *self);
GDateTime *skerry_sandbox_get_created (SkerrySandbox *self);
GDateTime *skerry_sandbox_get_updated (SkerrySandbox *self);
SkerryStatus skerry_sandbox_get_status (SkerrySandbox *self);
SkerryOperation skerry_sandbox_get_operation (SkerrySandbox *self);
/* The operation under way, else the status, in the user's language. */
const char *skerry_sandbox_get_status_label (SkerrySandbox *self);
/* What is wrong, in a sentence, or NULL. */
const char *skerry_sandbox_get_problem (SkerrySandbox *self);
SkerryRemedy skerry_sandbox_get_remedy (SkerrySandbox *self);

/* NULL until the sandbox first runs with healthy sidecars; then they stay, and connect whenever it does. Editing may
 * replace the agent. */
SkerryLink *skerry_sandbox_get_link (SkerrySandbox *self);
SkerryAgent *skerry_sandbox_get_agent (SkerrySandbox *self);

/* The rest are not properties. */

SkerryGuard *skerry_sandbox_get_guard (SkerrySandbox *self);
/* NULL while the status is unknown. */
SkerryDocker *skerry_sandbox_get_docker (SkerrySandbox *self);
/* The container of a service in the catalog, or NULL. */
const char *skerry_sandbox_get_sidecar_id (SkerrySandbox *self, const char *service);
/* The ID of the server that has it and its project, or NULL on this computer. It never changes. */
const char *skerry_sandbox_get_server (SkerrySandbox *self);

/* Its server has neither answered nor failed yet. "status" is notified when that ends. */
gboolean skerry_sandbox_get_connecting (SkerrySandbox *self);

/* @argv, so that it runs with the sandbox's variables. */
GStrv skerry_sandbox_wrap_command (SkerrySandbox *self, const char *const *argv);
/* Every sensitive value that it has had, for masking its output; and the same for its logs. */
void skerry_sandbox_lookup_secrets_async (SkerrySandbox *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                          gpointer user_data);
SkerrySecrets *skerry_sandbox_lookup_secrets_finish (SkerrySandbox *self, GAsyncResult *result, GError **error);
SkerryLogFilter *skerry_sandbox_new_log_filter (SkerrySandbox *self);

/* A compose file for the same containers; NULL for a foreign sandbox. */
char *skerry_sandbox_dup_compose (SkerrySandbox *self);
/* What deleting it removes, one phrase each. */
GStrv skerry_sandbox_describe_parts (SkerrySandbox *self);
