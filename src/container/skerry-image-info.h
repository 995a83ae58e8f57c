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

/* Blocks. For an image that @runtime has. */
SkerryImageInfo *skerry_image_info_fetch (SkerryRuntime *runtime, const char *name, GError **error);
void skerry_image_info_free (SkerryImageInfo *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryImageInfo, skerry_image_info_free)
