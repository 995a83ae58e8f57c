#pragma once

#include "runtime/skerry-runtime.h"

/* What an image says of how it is to be run. It owns its members, and none is NULL. */
typedef struct
{
  char *user; /* As USER gives it, or "". */
  char *working_folder;
  GStrv volumes;
  GStrv ports; /* The numbers of its TCP ports. */
} SkerryImageInfo;

/* A container inherits its image's labels, and Skerry takes one with a sandbox's labels for that sandbox, with the
 * project, shared folders and ports that they name. So an untrusted image must pass this before any container is made
 * from it. @config is from skerry_runtime_dup_image_config(). */
gboolean skerry_image_check_labels (const char *name, JsonObject *config, GError **error);

/* Blocks. For an image that @runtime has. Fails too if that check does. */
SkerryImageInfo *skerry_image_info_fetch (SkerryRuntime *runtime, const char *name, GError **error);
void skerry_image_info_free (SkerryImageInfo *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryImageInfo, skerry_image_info_free)
