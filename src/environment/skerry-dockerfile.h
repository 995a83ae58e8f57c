#pragma once

#include <glib.h>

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
