#pragma once

#include "commands/skerry-executor.h"

/* What a command sandbox's container was made from. The container carries it as its record, so a crash cannot
 * part the two. It never changes, so any thread may read it. */
typedef struct
{
  char *settings;  /* A digest of all that the profile gives it. */
  gint64 database; /* The ID of the store that the profile was from. */
  SkerryNetworkMode network;
  gboolean has_trust_variables; /* An earlier Skerry did not set them. */

  GPtrArray *shared_folders; /* SkerrySharedFolder, resolved. */
  char *volume_suffix;       /* Tells its home volume from that of a container with other settings. */

  /* Skerry used to mount the project, with a volume over each of these dependency folders. NULL for a later plan. */
  GStrv covered_folders;
} SkerryCommandPlan;

char *skerry_command_plan_digest_settings (const SkerryExecutorNeeds *needs);

/* @kept is the plan of a container whose home volume stays. If that is NULL, a new one is named with @volume_suffix. */
SkerryCommandPlan *skerry_command_plan_new (const SkerryGroupKey *key, const SkerryExecutorNeeds *needs,
                                            const SkerryCommandPlan *kept, const char *volume_suffix);
/* NULL if @container is NULL or has no plan. */
SkerryCommandPlan *skerry_command_plan_read (const SkerryContainer *container);
SkerryCommandPlan *skerry_command_plan_ref (SkerryCommandPlan *self);
void skerry_command_plan_unref (SkerryCommandPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCommandPlan, skerry_command_plan_unref)

/* Whether its /workspace is a private copy, which must be kept in step with the project. */
gboolean skerry_command_plan_has_copy (const SkerryCommandPlan *self, const SkerryGroupKey *key);
/* Whether it has the settings that @needs ask for, or differs only in its network. */
gboolean skerry_command_plan_can_keep_home (const SkerryCommandPlan *self, const SkerryExecutorNeeds *needs);
/* Whether it mounts what @needs ask for. */
gboolean skerry_command_plan_has_mounts (const SkerryCommandPlan *self, const SkerryExecutorNeeds *needs);
/* Blocks. The volumes over its covered folders, as an array of SkerryMount. */
GPtrArray *skerry_command_plan_list_covers (const SkerryCommandPlan *self, SkerryRuntime *runtime,
                                            const SkerryGroupKey *key, GError **error);
/* Blocks. The group that a runtime is asked to make for it. */
SkerryGroupSpec *skerry_command_plan_describe (const SkerryCommandPlan *self, SkerryRuntime *runtime,
                                               SkerryGroupKey *key, const SkerryProfileSnapshot *profile,
                                               const char *generation, GError **error);
