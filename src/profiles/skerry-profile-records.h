#pragma once

#include "profiles/env/skerry-resolved-env.h"
#include "profiles/skerry-profile-draft.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* What is stored about profiles: the user's profiles, the administrator's, their order and switches, the General
 * instruction, and the own variables and files of sandboxes and projects, and projects' choices. SkerryProfiles owns
 * it.
 *
 * Any thread may use it. Reading does not block. Each change reads, checks and writes under a lock of this object, so
 * changes from several workers do not undo each other. */
typedef struct _SkerryProfileRecords SkerryProfileRecords;

/* On the main thread. */
SkerryProfileRecords *skerry_profile_records_new (SkerryStore *store, SkerryKeyring *keyring);
void skerry_profile_records_free (SkerryProfileRecords *self);

/* Call at most one of these two, on the main thread, before any other thread uses @self. */

/* Adds the administrator's profiles. @enabled has a gboolean for each of @drafts. */
void skerry_profile_records_set_locked (SkerryProfileRecords *self, GPtrArray *drafts, GArray *enabled);
/* Says that the administrator's file cannot be read, so what is stored about its profiles must be kept. */
void skerry_profile_records_set_locked_unknown (SkerryProfileRecords *self);

/* In the cards' order. */
GStrv skerry_profile_records_dup_ids (SkerryProfileRecords *self);
/* NULL if there is no such profile, or if its record cannot be read. */
SkerryProfileDraft *skerry_profile_records_dup_draft (SkerryProfileRecords *self, const char *id,
                                                      gboolean with_picture);
gboolean skerry_profile_records_is_enabled (SkerryProfileRecords *self, const char *id);
gboolean skerry_profile_records_is_locked (SkerryProfileRecords *self, const char *id);
/* Whether the user has a profile with @id in the store. `general` has none until it is edited. */
gboolean skerry_profile_records_is_stored (SkerryProfileRecords *self, const char *id);
char *skerry_profile_records_dup_general_instruction (SkerryProfileRecords *self);

/* Blocks. Gives the stored profile the settings of @draft, and the edits made to its variables and files. A new profile
 * starts as @enabled. */
gboolean skerry_profile_records_save (SkerryProfileRecords *self, const SkerryProfileDraft *draft, gboolean enabled,
                                      GError **error);
/* Blocks. */
gboolean skerry_profile_records_delete (SkerryProfileRecords *self, const char *id, GError **error);
/* Blocks. Moves a profile by @places, negative for up, and stops at the ends. */
gboolean skerry_profile_records_move (SkerryProfileRecords *self, const char *id, int places, GError **error);
/* Blocks. */
gboolean skerry_profile_records_set_enabled (SkerryProfileRecords *self, const char *id, gboolean enabled,
                                             GError **error);
/* Blocks. NULL resets it to the default. */
gboolean skerry_profile_records_set_general_instruction (SkerryProfileRecords *self, const char *text, GError **error);
/* Blocks until the store's earlier writes are on disk. */
void skerry_profile_records_flush (SkerryProfileRecords *self);

/* Whether every sandbox and project that uses the profile could still have its own variables and files beside those of
 * @draft. */
gboolean skerry_profile_records_check_owners (SkerryProfileRecords *self, const SkerryProfileDraft *draft,
                                              GError **error);

/* skerry-profiles.h describes the rest, under the same names. */

SkerryEnvSet *skerry_profile_records_load_env_set (SkerryProfileRecords *self, const char *owner);
GStrv skerry_profile_records_list_projects (SkerryProfileRecords *self);
SkerryFileChoices *skerry_profile_records_load_choices (SkerryProfileRecords *self, const char *project);
/* Blocks. */
gboolean skerry_profile_records_save_choices (SkerryProfileRecords *self, const char *project,
                                              const SkerryFileChoices *choices, gboolean keep_others, GError **error);
char *skerry_profile_records_dup_fingerprint (SkerryProfileRecords *self, const char *profile, const char *owner);
/* Blocks. */
gboolean skerry_profile_records_save_env_set (SkerryProfileRecords *self, const char *owner, const char *profile,
                                              SkerryEnvSet *edited, GError **error);
/* Blocks. */
JsonObject *skerry_profile_records_mark_env_set (SkerryProfileRecords *self, const char *owner, GError **error);
/* Blocks. */
void skerry_profile_records_revert_env_set (SkerryProfileRecords *self, const char *owner, JsonObject *mark);
/* Blocks. */
gboolean skerry_profile_records_forget_owner (SkerryProfileRecords *self, const char *owner, GError **error);
/* Blocks. */
SkerryResolvedEnv *skerry_profile_records_resolve (SkerryProfileRecords *self, const char *profile, const char *owner,
                                                   const char *holder, GCancellable *cancellable, GError **error);
/* Blocks. */
SkerrySecrets *skerry_profile_records_lookup_secrets (SkerryProfileRecords *self, const char *holder,
                                                      GCancellable *cancellable, GError **error);
/* Blocks. */
void skerry_profile_records_release (SkerryProfileRecords *self, const char *holder);
