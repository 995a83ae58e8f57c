#pragma once

#include "profiles/env/skerry-resolved-env.h"
#include "profiles/skerry-profile.h"
#include "profiles/transfer/skerry-import.h"
#include "servers/skerry-servers.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* The profiles, as a GListModel of SkerryProfile in the cards' order. `general` is always among them. It also
 * keeps the own variables and files of sandboxes and projects.
 *
 * The service owns it. Use it on the main thread, except where a function says otherwise.
 *
 * Properties, read-only: general-instruction, and problem (why the administrator's file is not used, or NULL).
 * Signals, on the main thread and after the change is stored:
 *   "changed" (): anything did, such as the order, a switch, a setting or the General instruction.
 *   "turned-off" (const char *id)
 *   "removed" (SkerryProfile *): the user has deleted it. A profile that is missing without this signal may only be
 *     unreadable for now, so nothing of it should be removed.
 *   "env-changed" (const char *owner): the own variables or files of a sandbox or project did, or a project's choices.
 */
#define SKERRY_TYPE_PROFILES (skerry_profiles_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfiles, skerry_profiles, SKERRY, PROFILES, GObject)

SkerryProfiles *skerry_profiles_new (SkerryStore *store, SkerryKeyring *keyring, SkerryServers *servers);

SkerryProfile *skerry_profiles_find (SkerryProfiles *self, const char *id);
/* From any thread. An unknown ID is SKERRY_ERROR_NOT_FOUND. One that is off is returned like any other. */
SkerryProfileSnapshot *skerry_profiles_dup_snapshot (SkerryProfiles *self, const char *id, GError **error);
const char *skerry_profiles_get_general_instruction (SkerryProfiles *self);
const char *skerry_profiles_get_problem (SkerryProfiles *self);

/* A free ID that resembles @name. */
char *skerry_profiles_suggest_id (SkerryProfiles *self, const char *name);
/* The draft's own check of @field, plus whether a new ID is free and the server exists. */
gboolean skerry_profiles_check_field (SkerryProfiles *self, SkerryProfileDraft *draft, SkerryProfileField field,
                                      gboolean is_new, GError **error);
/* What the profile would be if it were saved now. A field that is not valid counts as blank. @general is the General
 * instruction, or NULL for the stored one. */
SkerryProfileSnapshot *skerry_profiles_preview (SkerryProfiles *self, const SkerryProfileDraft *draft,
                                                const char *general);

/* Changes take effect in the order of the calls, and the list has been updated when @callback runs. They copy their
 * arguments, and all end with skerry_profiles_finish(). An error is in SKERRY_PROFILE_ERROR, SKERRY_ENV_ITEM_ERROR or
 * SKERRY_ERROR. */
void skerry_profiles_add_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                                gpointer user_data);
void skerry_profiles_save_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* Changes only the members that @settings has, in the fields of skerry_profile_draft_read_json(). */
void skerry_profiles_patch_async (SkerryProfiles *self, const char *id, JsonObject *settings,
                                  GAsyncReadyCallback callback, gpointer user_data);
/* Changes only the shared variables and files, by what was put and removed in a draft's. */
void skerry_profiles_save_shared_async (SkerryProfiles *self, const char *id, SkerryEnvSet *env_set,
                                        GAsyncReadyCallback callback, gpointer user_data);
void skerry_profiles_delete_async (SkerryProfiles *self, const char *id, GAsyncReadyCallback callback,
                                   gpointer user_data);
/* Turning on a profile whose server is broken is SKERRY_ERROR_CONFLICT. */
void skerry_profiles_set_enabled_async (SkerryProfiles *self, const char *id, gboolean enabled,
                                        GAsyncReadyCallback callback, gpointer user_data);
/* By @places, negative for up. It stops at the ends. */
void skerry_profiles_move_async (SkerryProfiles *self, const char *id, int places, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* NULL resets it to the default. */
void skerry_profiles_set_general_instruction_async (SkerryProfiles *self, const char *text,
                                                    GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_profiles_finish (SkerryProfiles *self, GAsyncResult *result, GError **error);

/* The profiles and servers as one document, in the format of the administrator's file, without secrets and without what
 * is locked. */
JsonObject *skerry_profiles_export (SkerryProfiles *self);
/* The same as the text of a file. */
char *skerry_profiles_export_text (SkerryProfiles *self);
/* A change like those above. The whole of @file is checked before anything is stored. */
void skerry_profiles_import_async (SkerryProfiles *self, GBytes *file, gboolean replace, GAsyncReadyCallback callback,
                                   gpointer user_data);
SkerryImportReport *skerry_profiles_import_finish (SkerryProfiles *self, GAsyncResult *result, GError **error);

/* Own variables and files. An @owner is a sandbox's ID, or a project folder's canonical path. All but the async one
 * may be called from any thread. */

/* A draft of what is stored, empty if nothing is. */
SkerryEnvSet *skerry_profiles_load_env_set (SkerryProfiles *self, const char *owner);
/* The project folders that have any, or choices, in order. */
GStrv skerry_profiles_list_projects (SkerryProfiles *self);
/* Blocks. Stores what was put and removed since @env_set was loaded or made, so two editors do not undo each other.
 * It must fit with @profile: the sandbox's, "" for a sandbox without one, or NULL for a project, which is used with
 * all. On failure nothing has changed. */
gboolean skerry_profiles_save_env_set (SkerryProfiles *self, const char *owner, const char *profile,
                                       SkerryEnvSet *env_set, GError **error);
/* Afterwards @env_set counts as freshly loaded, so it can stay on screen and be saved after each edit. */
void skerry_profiles_save_env_set_async (SkerryProfiles *self, const char *owner, const char *profile,
                                         SkerryEnvSet *env_set, GAsyncReadyCallback callback, gpointer user_data);
/* Blocks. Returns a mark for undoing later saves, and keeps the present secrets for that. */
JsonObject *skerry_profiles_mark_env_set (SkerryProfiles *self, const char *owner, GError **error);
/* Blocks. Undoes the saves since @mark was made. */
void skerry_profiles_revert_env_set (SkerryProfiles *self, const char *owner, JsonObject *mark);
/* Blocks. For a sandbox that is deleted: removes its variables and files, and releases it as a holder. */
gboolean skerry_profiles_forget_owner (SkerryProfiles *self, const char *owner, GError **error);

/* A project's choices, which add to those of every profile. All but the async one may be called from any thread. */

/* A draft of what is stored, empty if nothing is. */
SkerryFileChoices *skerry_profiles_load_choices (SkerryProfiles *self, const char *project);
/* Blocks. Checks and stores @choices, with those that the project has already if @keep_others is set. Shared folders
 * that the user has just typed should be resolved first, since a link is refused when a command runs. */
gboolean skerry_profiles_save_choices (SkerryProfiles *self, const char *project, const SkerryFileChoices *choices,
                                       gboolean keep_others, GError **error);
/* Replaces them. It resolves the shared folders if @project is a folder of this computer. */
void skerry_profiles_save_choices_async (SkerryProfiles *self, const char *project, const SkerryFileChoices *choices,
                                         GAsyncReadyCallback callback, gpointer user_data);

/* For workers. A @profile or @owner may be NULL or "" for none. */

/* The same as the resolved set's, but without the keyring, so it does not block. */
char *skerry_profiles_dup_fingerprint (SkerryProfiles *self, const char *profile, const char *owner);
/* Blocks, though only the first time waits for the keyring. The profile's variables and files with the owner's, which
 * win.
 * A @holder (any ID, such as a sandbox's or a job's, or NULL) keeps the secrets in the keyring until it is released,
 * even if they are changed or removed meanwhile. Holding again adds to what it holds. */
SkerryResolvedEnv *skerry_profiles_resolve (SkerryProfiles *self, const char *profile, const char *owner,
                                            const char *holder, GCancellable *cancellable, GError **error);
/* Blocks. Every secret that @holder holds, also after a restart. Empty for an unknown one. */
SkerrySecrets *skerry_profiles_lookup_secrets (SkerryProfiles *self, const char *holder, GCancellable *cancellable,
                                               GError **error);
/* Blocks. Lets go of the secrets that @holder holds. */
void skerry_profiles_release (SkerryProfiles *self, const char *holder);
