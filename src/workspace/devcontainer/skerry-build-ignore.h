#pragma once

#include <glib.h>

/* The patterns of a .dockerignore. Paths are canonical, and relative to the build's context. */
typedef struct _SkerryBuildIgnore SkerryBuildIgnore;

SkerryBuildIgnore *skerry_build_ignore_new (const char *text);
void skerry_build_ignore_free (SkerryBuildIgnore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryBuildIgnore, skerry_build_ignore_free)

gboolean skerry_build_ignore_excludes (SkerryBuildIgnore *self, const char *path);
/* Whether something below a @folder that is excluded may be let back in. */
gboolean skerry_build_ignore_may_except (SkerryBuildIgnore *self, const char *folder);

/* Docker's patterns start at the context, with or without a slash in them. This gives the length of the start of @path
 * that @pattern names, or -1. */
gssize skerry_build_pattern_match (const char *pattern, const char *path);
/* Whether @pattern may name something below @folder. */
gboolean skerry_build_pattern_leads_into (const char *pattern, const char *folder);
