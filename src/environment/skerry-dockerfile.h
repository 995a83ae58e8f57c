#pragma once

#include "runtime/skerry-runtime.h"

/* In an image and its containers: all the authorities that its programs trust, and those that Skerry added. */
#define SKERRY_SYSTEM_AUTHORITIES "/etc/ssl/certs/ca-certificates.crt"
#define SKERRY_ADDED_AUTHORITIES "/usr/local/share/ca-certificates/skerry.crt"

/* What goes into the image of an agent sandbox. Everything is borrowed, and nothing is NULL. */
typedef struct
{
  const char *base_image;
  const char *agent_title;
  const char *install_agent; /* A shell command. */
  GStrv technologies;        /* IDs in the catalog. */
  GStrv packages;
  const char *custom_commands; /* One RUN step a line. */
} SkerryRecipe;

char *skerry_dockerfile_render (const SkerryRecipe *recipe);
/* An image with nothing added but Debian packages. */
char *skerry_dockerfile_render_packages (const char *base, const char *const *packages);

/* The name of the image built from @dockerfile. */
char *skerry_dockerfile_dup_image_name (const char *dockerfile);
/* Blocks. The archive to build it from, with the authorities that this computer trusts. */
GBytes *skerry_dockerfile_make_context (const char *dockerfile);
/* Blocks. Builds it as the image @name, unless @runtime has that. @base is what it starts from. */
gboolean skerry_dockerfile_build (SkerryRuntime *runtime, const char *name, const char *base, const char *dockerfile,
                                  SkerryProgress *progress, GCancellable *cancellable, GError **error);
