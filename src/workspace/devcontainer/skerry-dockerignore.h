#pragma once

#include <glib.h>

/* The patterns of a .dockerignore. Paths are canonical, and relative to the build's context. */
typedef struct _SkerryDockerignore SkerryDockerignore;

SkerryDockerignore *skerry_dockerignore_new (const char *text);
void skerry_dockerignore_free (SkerryDockerignore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDockerignore, skerry_dockerignore_free)

gboolean skerry_dockerignore_excludes (SkerryDockerignore *self, const char *path);
/* Whether something below a @folder that is excluded may be let back in. */
gboolean skerry_dockerignore_may_except (SkerryDockerignore *self, const char *folder);

/* Docker's patterns start at the context, with or without a slash in them. This gives the length of the start of @path
 * that @pattern names, or -1. */
gssize skerry_docker_pattern_match (const char *pattern, const char *path);
/* Whether @pattern may name something below @folder. */
gboolean skerry_docker_pattern_leads_into (const char *pattern, const char *folder);
