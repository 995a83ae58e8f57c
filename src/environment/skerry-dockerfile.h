#pragma once

#include "environment/skerry-environment.h"
#include "runtime/skerry-runtime.h"

/* In an image and its containers: all the authorities that its programs trust, and those that Skerry added. */
#define SKERRY_SYSTEM_AUTHORITIES "/etc/ssl/certs/ca-certificates.crt"
#define SKERRY_ADDED_AUTHORITIES "/usr/local/share/ca-certificates/skerry.crt"

/* What goes into an image. Everything is borrowed. */
typedef struct
{
  const SkerryEnvironment *environment;
  const char *base_image; /* In place of the environment's, or NULL. Debian or Ubuntu, with or without Node.js. */
  const char *agent_title;
  const char *install_agent; /* A shell command, which may use npm. NULL for a profile's image, which has no agent. */
} SkerryRecipe;

char *skerry_dockerfile_render (const SkerryRecipe *recipe);
/* One whose build installs nothing, prints the installer's answers to @questions ("python 3.12 go 1.24"), and then
 * fails. So it leaves no image and its last step is never cached, while the steps before it serve the real build. */
char *skerry_dockerfile_render_questions (const char *base, const char *questions);
/* An image with nothing added but Debian packages. */
char *skerry_dockerfile_render_packages (const char *base, const char *const *packages);

/* The lines with which a stage that runs as root trusts what this computer trusts. */
const char *skerry_dockerfile_get_trust_step (void);

/* The name of the image built from @dockerfile. */
char *skerry_dockerfile_dup_image_name (const char *dockerfile);
/* Blocks. The archive to build it from, with the authorities that this computer trusts. */
GBytes *skerry_dockerfile_make_context (const char *dockerfile);
/* Blocks. The same with further @files. */
GBytes *skerry_dockerfile_make_context_with (const char *dockerfile, const SkerryTarEntry *files, gsize n_files);
/* Blocks. Builds it as the image @name, unless @runtime has that. @base is what it starts from. */
gboolean skerry_dockerfile_build (SkerryRuntime *runtime, const char *name, const char *base, const char *dockerfile,
                                  SkerryProgress *progress, GCancellable *cancellable, GError **error);
