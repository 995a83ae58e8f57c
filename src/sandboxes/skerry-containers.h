#pragma once

#include "base/skerry-progress.h"
#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-group.h"
#include "sandboxes/skerry-record.h"

/* The engine calls that act on a sandbox's containers as a whole. All of them block. */

/* Makes the volumes and the network that are missing, and the containers of the record's generation. */
gboolean skerry_containers_create (SkerryDocker *docker, const SkerryRecord *record, SkerryResolvedEnv *resolved_env,
                                   GError **error);
/* Whether the engine still has everything that starting needs. */
gboolean skerry_containers_are_whole (SkerryDocker *docker, const SkerryRecord *record, GPtrArray *group);

/* Starts or resumes the record's generation, and waits until its services answer. */
gboolean skerry_containers_start (SkerryDocker *docker, const SkerryRecord *record, SkerryProfiles *profiles,
                                  SkerryProgress *progress, GCancellable *cancellable, GError **error);
/* The same for a main container that something else started. A service that has stopped since is left stopped. */
gboolean skerry_containers_join (SkerryDocker *docker, const SkerryRecord *record, SkerryProfiles *profiles,
                                 GPtrArray *group, GError **error);
gboolean skerry_containers_stop (SkerryDocker *docker, const char *sandbox_id, GError **error);

/* Removes the sandbox's containers and network except those that @kept (or NULL) has. */
gboolean skerry_containers_remove (SkerryDocker *docker, const char *sandbox_id, const SkerryRecord *kept,
                                   GError **error);

gboolean skerry_containers_have_network (const SkerryRecord *record);
gboolean skerry_containers_remove_network (SkerryDocker *docker, const char *sandbox_id, GError **error);
