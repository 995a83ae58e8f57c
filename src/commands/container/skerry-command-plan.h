#pragma once

#include "commands/skerry-executor.h"

/* What a command sandbox's container was made from. The container carries it as its record, so Skerry stores nothing
 * that a crash could leave behind or lose. It never changes, so any thread may read it. */
typedef struct
{
  char *settings;  /* A digest of all that the profile gives it. */
  gint64 database; /* The ID of the store that the profile was from. */
  SkerryNetworkMode network;
  GStrv package_sources;

  /* These are empty for a container without a project. */
  GStrv hidden_files;
  GStrv own_folders;
  gboolean has_git;
  char *stamp;         /* A digest of the files that the mounts protect, or NULL. */
  char *volume_suffix; /* Tells its volumes from those of a container with other settings. */
} SkerryCommandPlan;

char *skerry_command_plan_digest_settings (const SkerryExecutorNeeds *needs);

/* Blocks. For the project as it is now. @kept is the plan of a container whose volumes stay. If that is NULL, new
 * volumes are named with @volume_suffix. */
SkerryCommandPlan *skerry_command_plan_new (SkerryRuntime *runtime, const SkerryGroupKey *key,
                                            const SkerryExecutorNeeds *needs, const SkerryCommandPlan *kept,
                                            const char *volume_suffix, GCancellable *cancellable, GError **error);
/* NULL if @container is NULL or has no plan. */
SkerryCommandPlan *skerry_command_plan_read (const SkerryContainer *container);
SkerryCommandPlan *skerry_command_plan_ref (SkerryCommandPlan *self);
void skerry_command_plan_unref (SkerryCommandPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCommandPlan, skerry_command_plan_unref)

/* Blocks. Whether a running container's mounts still mask what they should. It asks only the disk. */
gboolean skerry_command_plan_still_protects (const SkerryCommandPlan *self, SkerryRuntime *runtime,
                                             const SkerryGroupKey *key);
/* Blocks. The group that a runtime is asked to make for it. */
SkerryGroupSpec *skerry_command_plan_describe (const SkerryCommandPlan *self, SkerryRuntime *runtime,
                                               SkerryGroupKey *key, const SkerryProfileSnapshot *profile,
                                               const char *generation, GError **error);
