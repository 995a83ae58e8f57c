#pragma once

#include "base/skerry-progress.h"
#include "profiles/skerry-profiles.h"
#include "sandboxes/operations/skerry-mcp-change.h"
#include "sandboxes/operations/skerry-sandbox-keys.h"
#include "sandboxes/skerry-sandbox.h"
#include "servers/skerry-servers.h"
#include "workspace/skerry-project-scan.h"

/* Every agent sandbox, as a GListModel from oldest to newest. It gives each a SkerrySandboxController, watches the
 * engines that they are on, and adopts sandboxes that the store lacks. It is for the main thread, and belongs to the
 * service.
 *
 * Properties: "loaded" (the engine has been asked once, or cannot be), "n-running" and "busy" (something is being made
 * or changed). Signal "deleted" (SkerrySandbox): it is gone for good, and what others keep for it can go. */
#define SKERRY_TYPE_SANDBOXES (skerry_sandboxes_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySandboxes, skerry_sandboxes, SKERRY, SANDBOXES, GObject)

SkerrySandboxes *skerry_sandboxes_new (SkerryServers *servers, SkerryProfiles *profiles, SkerryStore *store,
                                       SkerryKeyring *keyring, SkerryLedger *ledger);
gboolean skerry_sandboxes_get_loaded (SkerrySandboxes *self);
gboolean skerry_sandboxes_get_busy (SkerrySandboxes *self);
/* The rules for hosts that hold in every guarded sandbox. */
SkerryHostRules *skerry_sandboxes_get_shared_rules (SkerrySandboxes *self);
SkerryLedger *skerry_sandboxes_get_ledger (SkerrySandboxes *self);

/* By ID, name, or container ID (whole, or its first 12 characters or more). */
SkerrySandbox *skerry_sandboxes_find (SkerrySandboxes *self, const char *reference);
/* Reads every container's state again, in one request to each engine. */
void skerry_sandboxes_refresh (SkerrySandboxes *self);

/* Whether @name is free for a new sandbox, or for @edited. Fails with SKERRY_ERROR_CONFLICT. */
gboolean skerry_sandboxes_check_name (SkerrySandboxes *self, const char *name, SkerrySandbox *edited, GError **error);
/* skerry_project_scan_new() off the main loop, on the machine of @profile (NULL or "" for none) or of @edited, with a
 * suggested name that is free, and with a survey and the offers of tokens if @surveys. */
void skerry_sandboxes_scan_project_async (SkerrySandboxes *self, const char *profile, SkerrySandbox *edited,
                                          const char *typed_path, SkerryRules *hiding, gboolean surveys,
                                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* The same with a survey, for a new sandbox that is to have the dev container @devcontainer, or none for NULL. */
void skerry_sandboxes_survey_project_async (SkerrySandboxes *self, const char *profile, const char *typed_path,
                                            const char *devcontainer, SkerryRules *hiding, GCancellable *cancellable,
                                            GAsyncReadyCallback callback, gpointer user_data);
SkerryProjectScan *skerry_sandboxes_scan_project_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error);
/* Only the offers, as SkerryCredential, which is quicker. */
void skerry_sandboxes_find_tokens_async (SkerrySandboxes *self, const char *profile, SkerrySandbox *sandbox,
                                         const char *typed_path, GCancellable *cancellable,
                                         GAsyncReadyCallback callback, gpointer user_data);
GPtrArray *skerry_sandboxes_find_tokens_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error);

/* Checks @spec, builds its image, and finishes once the sandbox runs and is in the list. Failing or being cancelled
 * leaves nothing behind. Keys in @spec become the sandbox's and the saved ones. @progress may be NULL. */
void skerry_sandboxes_create_async (SkerrySandboxes *self, const SkerrySpec *spec, SkerryKeyStorage key_storage,
                                    SkerryProgress *progress, GCancellable *cancellable, GAsyncReadyCallback callback,
                                    gpointer user_data);
SkerrySandbox *skerry_sandboxes_create_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error);

/* Operations on one sandbox run in the order asked for, and all end with skerry_sandboxes_finish(). */

/* Makes the containers again from @spec, keeping the ID, the home folder with the chat history, and the services'
 * data; it runs afterwards if it did before. Failing leaves it as it was. New keys or allowed hosts alone
 * replace nothing. The budget in @spec is ignored: change it in the sandbox's SkerryBudget. */
void skerry_sandboxes_edit_async (SkerrySandboxes *self, SkerrySandbox *sandbox, const SkerrySpec *spec,
                                  SkerryKeyStorage key_storage, SkerryProgress *progress, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
/* Also resumes a paused sandbox, and makes a missing one again. @progress may be NULL. */
void skerry_sandboxes_start_async (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerryProgress *progress,
                                   GAsyncReadyCallback callback, gpointer user_data);
void skerry_sandboxes_stop_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                                  gpointer user_data);
void skerry_sandboxes_restart_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                                     gpointer user_data);
void skerry_sandboxes_delete_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                                    gpointer user_data);
/* Adds @port to its spec's forwards, or takes it out. Nothing is restarted. */
void skerry_sandboxes_set_forward_async (SkerrySandboxes *self, SkerrySandbox *sandbox, guint port, gboolean forwarded,
                                         GAsyncReadyCallback callback, gpointer user_data);
/* For skerry-mcp-servers.h, which does the rest. @change must last until @callback. Nothing is restarted. */
void skerry_sandboxes_change_mcp_async (SkerrySandboxes *self, SkerrySandbox *sandbox, const SkerryMcpChange *change,
                                        GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_sandboxes_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error);
