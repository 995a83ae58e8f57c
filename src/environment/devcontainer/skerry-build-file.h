#pragma once

#include <json-glib/json-glib.h>

/* A project's Dockerfile, which is untrusted. An engine never sees its text, only what is written anew from it: the
 * stages that the target needs, with the arguments filled in, every image spelt out, and no flag that could reach this
 * computer. What only BuildKit understands is said in the older words, since the Engine API has the older builder. */
typedef struct _SkerryBuildFile SkerryBuildFile;

/* The folder of a build's archive in which the rendered file expects the project's files. */
#define SKERRY_BUILD_CONTEXT_FOLDER "context"

/* What a step takes from the context. */
typedef struct
{
  char *pattern; /* Canonical and relative, or "." for all of it. */
  int mode;      /* The permissions that the step asks for, or -1. */
} SkerryBuildSource;

/* @arguments, an object of strings, and @target may be NULL. Its stages are named after @prefix, so that another file
 * can follow it in one build. Fails with SKERRY_ERROR_INVALID. */
SkerryBuildFile *skerry_build_file_parse (const char *text, JsonObject *arguments, const char *target,
                                          const char *prefix, GError **error);
void skerry_build_file_free (SkerryBuildFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryBuildFile, skerry_build_file_free)

/* The image that the result starts from, which may be "scratch". */
const char *skerry_build_file_get_base (SkerryBuildFile *self);
/* The name of the stage that is the result, which is also the last one rendered. */
char *skerry_build_file_dup_result (SkerryBuildFile *self);
/* The user that it leaves the result with, or NULL for the base's. */
char *skerry_build_file_dup_user (SkerryBuildFile *self);
/* Every image that it reads, as strings. */
GPtrArray *skerry_build_file_get_images (SkerryBuildFile *self);
/* SkerryBuildSource */
GPtrArray *skerry_build_file_get_sources (SkerryBuildFile *self);
/* What was left out for safety, as strings such as "RUN --network". */
GPtrArray *skerry_build_file_get_refused (SkerryBuildFile *self);

/* @trust_step goes before each stage's first command, and runs as root. @users has the user of each image, to go back
 * to after it. */
char *skerry_build_file_render (SkerryBuildFile *self, const char *trust_step, GHashTable *users);

/* Whether an engine would take @name for an image in a registry. Podman reads “dir:…” and the like from the disk. */
gboolean skerry_is_registry_image (const char *name);
