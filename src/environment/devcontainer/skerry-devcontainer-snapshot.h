#pragma once

#include <json-glib/json-glib.h>

/* A file, folder or link of a build. It owns its members. */
typedef struct
{
  char *path;
  guint mode;      /* With the type, as stat() gives it. */
  GBytes *content; /* A link's is its target, with the NUL. */
} SkerryBuildEntry;

GPtrArray *skerry_build_entries_new (void);
/* Takes @content, which is NULL for a folder. */
void skerry_build_entries_add (GPtrArray *entries, const char *path, guint mode, GBytes *content);
/* Blocks. The archive from which to build @dockerfile, with @entries in @folder. */
GBytes *skerry_build_entries_pack (GPtrArray *entries, const char *folder, const char *dockerfile);

/* All that a dev container's image is built from. A sandbox keeps the one that the user accepted, so that no later
 * build reads the project, which the agent can write to. It is plain data, and owns its members.
 *
 * The recipe has these members, of which all but the first may be missing:
 *
 *   path                            of the devcontainer.json
 *   image                           in place of a Dockerfile
 *   dockerfile, arguments, target   as skerry_build_file_parse() takes them
 *   features                        a devcontainer.json with nothing but features and users, for the reference tool
 *   featuresNeedNetwork             some are not the project's own
 *   variables, remoteVariables      objects from names to values, quoted for an ENV line
 *   folder                          where the file expects the project
 */
typedef struct
{
  JsonObject *recipe;
  GPtrArray *context;  /* SkerryBuildEntry, relative to the Dockerfile's context. */
  GPtrArray *features; /* SkerryBuildEntry, relative to the project. */
} SkerryDevcontainerSnapshot;

SkerryDevcontainerSnapshot *skerry_devcontainer_snapshot_new (void);
void skerry_devcontainer_snapshot_free (SkerryDevcontainerSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDevcontainerSnapshot, skerry_devcontainer_snapshot_free)

/* Blocks. Stores it in @folder, and gives its ID, which is the same for the same content. */
char *skerry_devcontainer_snapshot_save (const SkerryDevcontainerSnapshot *self, const char *folder, GError **error);
/* Blocks. NULL if @folder does not have it whole. */
SkerryDevcontainerSnapshot *skerry_devcontainer_snapshot_load (const char *folder, const char *id);
/* Blocks. Removes those in @folder but @kept, which may be NULL. */
void skerry_devcontainer_snapshots_prune (const char *folder, const char *kept);
