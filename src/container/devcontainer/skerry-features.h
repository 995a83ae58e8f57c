#pragma once

#include "environment/devcontainer/skerry-devcontainer-snapshot.h"
#include "runtime/skerry-runtime.h"

/* A dev container's features, by the reference tool. That fetches them, puts them in order and writes the Dockerfile
 * that installs them. It runs in a build of its own, with a script in place of Docker that only keeps what it is asked
 * to build. So it never has the engine, nor anything of the project but its features. */

#define SKERRY_DEVCONTAINER_TOOL_VERSION "0.93.0"

/* That of the tool's own image. */
char *skerry_features_dup_tool_dockerfile (void);

/* Blocks. Makes the image @name, which has the features' files, and gives the Dockerfile that installs them. That is as
 * untrusted as they are. It starts from the argument _DEV_CONTAINERS_BASE_IMAGE, of which @base_config is the OCI
 * configuration, and copies from @name. */
char *skerry_features_resolve (SkerryRuntime *runtime, const SkerryDevcontainerSnapshot *snapshot,
                               JsonObject *base_config, const char *name, SkerryProgress *progress,
                               GCancellable *cancellable, GError **error);
