#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/spec/skerry-record.h"

G_BEGIN_DECLS

/* What a sandbox has from its profile, and its own variables and files. Any thread may call these. A sandbox whose
 * profile was deleted goes on as one without. */

/* The server that a new sandbox with @profile ("" for none) is made on, or that @edited must stay on: its ID, or "".
 * An error is for SKERRY_SPEC_PROFILE. */
char *skerry_inheritance_choose_server (SkerryProfiles *profiles, const char *profile, const SkerryRecord *edited,
                                        GError **error);

/* Notes in a new generation's @record what it inherits now. A limit that @old had from the profile follows it. */
void skerry_inheritance_note (SkerryProfiles *profiles, SkerryRecord *record, const SkerryRecord *old);

/* Whether new containers would inherit anything else than the record's did. */
gboolean skerry_inheritance_is_outdated (SkerryProfiles *profiles, const SkerryRecord *record);

/* Blocks. Stores the changes to variables and files that @spec brings. */
gboolean skerry_inheritance_save_own (SkerryProfiles *profiles, const char *id, const SkerrySpec *spec, GError **error);
/* Blocks. Gives the values of its variables and files, and notes in @record which they are. */
SkerryResolvedEnv *skerry_inheritance_resolve (SkerryProfiles *profiles, SkerryRecord *record,
                                               GCancellable *cancellable, GError **error);

/* @argv, so that it runs with the sandbox's variables. They are in no configuration that the engine could pass on. */
GStrv skerry_inheritance_wrap_command (const SkerryRecord *record, const char *const *argv);

G_END_DECLS
