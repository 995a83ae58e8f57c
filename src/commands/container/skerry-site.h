#pragma once

#include "commands/skerry-executor.h"

/* What an engine holds for one command sandbox: a container, its volumes and its network. Their names follow from the
 * site and their labels lead back to it, so there is no record that a crash could leave behind or lose.
 * Every function but the first three blocks. */

#define SKERRY_LABEL_COMMAND_PROFILE "io.github.skerry.command.profile"
#define SKERRY_LABEL_COMMAND_PROJECT "io.github.skerry.command.project"
#define SKERRY_LABEL_COMMAND_SERVER "io.github.skerry.command.server"
/* On the container, its plan (skerry-site-plan.h). */
#define SKERRY_LABEL_COMMAND_PLAN "io.github.skerry.command.plan"

typedef struct
{
  SkerryDocker *docker;
  char *server;
  char *profile;
  char *project; /* A word instead of a path for a container that has no project and serves one purpose. */
  char *id;
  char *name;
} SkerrySite;

SkerrySite *skerry_site_new (SkerryDocker *docker, const char *server, const char *profile, const char *project);
void skerry_site_free (SkerrySite *self);
JsonObject *skerry_site_new_labels (const SkerrySite *self);

typedef struct
{
  char *container; /* Its ID. */
  JsonObject *plan;
  gboolean removed; /* The one before it was. */
  gboolean started;
} SkerrySiteOutcome;

/* Leaves a container running that meets @needs, where "replace" alone says whether it may replace one. The image is
 * there. @outcome is filled as far as it got. */
gboolean skerry_site_open (const SkerrySite *self, const SkerryExecutorNeeds *needs, SkerrySiteOutcome *outcome,
                           GCancellable *cancellable, GError **error);
gboolean skerry_site_stop (const SkerrySite *self, GError **error);
/* Everything but the persistent folder. */
gboolean skerry_site_remove (const SkerrySite *self, GError **error);
/* Removes what a container that is stopped or gone does not need. */
gboolean skerry_site_tidy (const SkerrySite *self, GError **error);

/* Erases @volume, in a container at this site if another one has it mounted. */
gboolean skerry_site_empty_volume (const SkerrySite *self, const char *volume, GError **error);
/* Every SkerrySite of which @docker holds something for this Skerry and @server. */
GPtrArray *skerry_site_list (SkerryDocker *docker, const char *server, GError **error);
