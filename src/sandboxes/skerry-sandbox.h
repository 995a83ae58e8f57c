#pragma once

#include "agent/skerry-agent.h"
#include "base/skerry-masker.h"
#include "gateway/budget/skerry-budget.h"
#include "gateway/skerry-model-report.h"
#include "runtime/disks/skerry-footprint.h"
#include "runtime/logs/skerry-logs.h"
#include "sandboxes/skerry-sandbox-context.h"
#include "sandboxes/skerry-sandbox-state.h"
#include "sandboxes/turns/skerry-turn-log.h"
#include "workspace/skerry-workspace.h"

/* One agent sandbox as the window and the API see it, with the link, the guard and the agent client that Skerry runs
 * beside it. It is for the main thread. Its SkerrySandboxController owns it and updates it in place for as long as it
 * exists; to act on it, call SkerrySandboxes.
 *
 * Each getter below is also a property of that name ("container-id", "status-label"), with change notification. */
#define SKERRY_TYPE_SANDBOX (skerry_sandbox_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySandbox, skerry_sandbox, SKERRY, SANDBOX, GObject)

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
/* What it needs before its work can go on. Only one that runs waits. */
SkerryWait skerry_sandbox_get_waiting (SkerrySandbox *self);

/* NULL until the sandbox first runs with healthy sidecars; then they stay, and connect whenever it does. Editing may
 * replace the agent. */
SkerryLink *skerry_sandbox_get_link (SkerrySandbox *self);
SkerryAgent *skerry_sandbox_get_agent (SkerrySandbox *self);

/* The rest are not properties. */

/* Never NULL. It is configured as soon as the sandbox's machine is known, and attached while it runs with a copy. */
SkerryWorkspace *skerry_sandbox_get_workspace (SkerrySandbox *self);
/* FALSE if its container mounts the project itself: then nothing is synced, and nothing can be undone. */
gboolean skerry_sandbox_has_copy (SkerrySandbox *self);
SkerryGuard *skerry_sandbox_get_guard (SkerrySandbox *self);
/* Its own, which inherit those of its profile. NULL for a foreign sandbox. */
SkerryTokens *skerry_sandbox_get_tokens (SkerrySandbox *self);
/* None of these three is ever NULL or replaced. */
SkerryTurnLog *skerry_sandbox_get_turn_log (SkerrySandbox *self);
SkerryBudget *skerry_sandbox_get_budget (SkerrySandbox *self);
SkerryModelReport *skerry_sandbox_get_model_report (SkerrySandbox *self);
/* NULL while the status is unknown. */
SkerryRuntime *skerry_sandbox_get_runtime (SkerrySandbox *self);
/* The container of a service in the catalog, or NULL. */
const char *skerry_sandbox_get_sidecar_id (SkerrySandbox *self, const char *service);
/* The ID of the server that has it and its project, or NULL on this computer. It never changes. */
const char *skerry_sandbox_get_server (SkerrySandbox *self);

/* Its server has neither answered nor failed yet. "status" is notified when that ends. */
gboolean skerry_sandbox_get_connecting (SkerrySandbox *self);

/* Tells its agent something, as skerry_teller_tell() does. It need not be running. */
void skerry_sandbox_tell_agent (SkerrySandbox *self, const char *session_id, const char *note);
/* Has a turn that waits go on at once. FALSE if @session has none. */
gboolean skerry_sandbox_go_on (SkerrySandbox *self, SkerryChatSession *session);

/* A command holds it while it runs, which keeps Skerry from replacing the container by itself. */
void skerry_sandbox_hold (SkerrySandbox *self);
void skerry_sandbox_release (SkerrySandbox *self);
/* Signal "holds-changed". */
guint skerry_sandbox_count_holds (SkerrySandbox *self);
/* Its container is from before private copies, and is being replaced. "operation" is notified when that ends. */
gboolean skerry_sandbox_is_moving (SkerrySandbox *self);

/* Its variables, files or profile have changed since its container was made. */
gboolean skerry_sandbox_is_outdated (SkerrySandbox *self);
/* @argv, so that it runs with the sandbox's variables. */
GStrv skerry_sandbox_wrap_command (SkerrySandbox *self, const char *const *argv);
/* Every sensitive value that it has had, for masking its output; and the same for its logs. */
void skerry_sandbox_lookup_secrets_async (SkerrySandbox *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                          gpointer user_data);
SkerrySecrets *skerry_sandbox_lookup_secrets_finish (SkerrySandbox *self, GAsyncResult *result, GError **error);
SkerryLogFilter *skerry_sandbox_new_log_filter (SkerrySandbox *self);
/* Blocks. The same values, for a worker thread. */
SkerrySecrets *skerry_sandbox_lookup_secrets (SkerrySandbox *self, GCancellable *cancellable, GError **error);

/* A compose file for the same containers; NULL for a foreign sandbox. */
char *skerry_sandbox_dup_compose (SkerrySandbox *self);
/* What deleting it removes, one phrase each. */
GStrv skerry_sandbox_describe_parts (SkerrySandbox *self);

/* NULL unless it runs, and for a foreign sandbox. */
SkerryFootprint *skerry_sandbox_dup_footprint (SkerrySandbox *self);
/* It was paused, or @stopped, for filling a disk. @message is its problem until the signal "disk-pause-ended". */
void skerry_sandbox_set_disk_pause (SkerrySandbox *self, const char *message, gboolean stopped);
gboolean skerry_sandbox_is_paused_for_disk (SkerrySandbox *self);
/* While it is on trial for that, it counts as running even if it is paused, so that it keeps its link. */
void skerry_sandbox_set_on_trial (SkerrySandbox *self, gboolean on_trial);

/* The rest is for its SkerrySandboxController. */

/* Takes @record. Signal "idle" (gboolean has_worked): skerry_sandbox_is_idle() may have become true, either because
 * work has ended or because the agent has become ready. */
SkerrySandbox *skerry_sandbox_new (SkerryRecord *record, SkerrySandboxContext *context);
const SkerryRecord *skerry_sandbox_get_record (SkerrySandbox *self);
/* Its agent is known to have no turn under way or waiting to go on, and nothing holds it. */
gboolean skerry_sandbox_is_idle (SkerrySandbox *self);
void skerry_sandbox_take_record (SkerrySandbox *self, SkerryRecord *record);
/* What @runtime has of it, which may be NULL. Both are NULL when that is not known. */
void skerry_sandbox_set_group (SkerrySandbox *self, SkerryRuntime *runtime, SkerryGroup *group);
/* A runtime answers, but not the sandbox's. It holds until the group is next set. */
void skerry_sandbox_set_elsewhere (SkerrySandbox *self);
void skerry_sandbox_set_connecting (SkerrySandbox *self, gboolean connecting);
void skerry_sandbox_set_operation (SkerrySandbox *self, SkerryOperation operation);
void skerry_sandbox_set_out_of_memory (SkerrySandbox *self, gboolean out_of_memory);
void skerry_sandbox_set_notice (SkerrySandbox *self, const char *notice);
/* Works out its problem again, after its profile or its server has changed. */
void skerry_sandbox_refresh (SkerrySandbox *self);

/* Connects link, gateway and agent to the container if that runs, or lets go of it. The workspace follows, but an
 * operation under way detaches it by itself, once the changes are out. */
void skerry_sandbox_attach (SkerrySandbox *self);
void skerry_sandbox_detach (SkerrySandbox *self);
gboolean skerry_sandbox_is_attached (SkerrySandbox *self);
