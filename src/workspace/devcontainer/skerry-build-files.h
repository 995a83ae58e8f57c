#pragma once

#include "environment/devcontainer/skerry-build-file.h"
#include "environment/devcontainer/skerry-devcontainer-snapshot.h"
#include "workspace/rules/skerry-rules.h"
#include "workspace/skerry-disk.h"

/* Reads the files of a project that go into a dev container's build. An agent can read its image, so a build gets no
 * more than the sandbox's copy would: no secret, no .git, and nothing through a link that leads outside. It also notes
 * a digest of the files that define the dev container. It is for one worker thread, and paths are in the project. */
typedef struct _SkerryBuildFiles SkerryBuildFiles;

#define SKERRY_MAX_BUILD_CONTEXT_MIB 256

/* It borrows all four. @project is a real path. Without @rules it gathers nothing, and only adds to @digests, by path.
 */
SkerryBuildFiles *skerry_build_files_new (SkerryDisk *disk, const char *project, SkerryRules *rules,
                                          GHashTable *digests);
void skerry_build_files_free (SkerryBuildFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryBuildFiles, skerry_build_files_free)

/* @path as it is written in a file of @folder, made canonical; "" for the project. NULL if it leads outside. */
char *skerry_build_files_join (const char *folder, const char *path);

/* Blocks. A file that describes the build, without the secrets in it. SKERRY_ERROR_NOT_FOUND if there is none, and
 * SKERRY_ERROR_CONFLICT if the user has hidden it. */
char *skerry_build_files_read_text (SkerryBuildFiles *self, const char *path, GError **error);

/* Blocks. Adds to @entries what the @sources, of SkerryBuildSource, name in the folder @context, but for what @ignore,
 * the text of a .dockerignore, excludes. Files that they name one by one or that lie in .devcontainer get a digest.
 * Other folders do not, or every edit of a project that is copied whole would be a change to its dev container. */
gboolean skerry_build_files_gather (SkerryBuildFiles *self, const char *context, GPtrArray *sources, const char *ignore,
                                    GPtrArray *entries, GError **error);
