#pragma once

#include <json-glib/json-glib.h>

#include "environment/devcontainer/skerry-devcontainer.h"
#include "environment/services/skerry-sidecar.h"

#define SKERRY_DEFAULT_BASE_IMAGE "node:24-trixie-slim"

/* What is installed in a sandbox and runs beside it, and how its project is set up and checked. It is plain data that
 * forms, parsers and detectors fill in. It owns its members, and no string, list or table is NULL. */
typedef struct
{
  char *base_image;
  /* The project's dev container, which is built first and takes the base image's place; or NULL. */
  SkerryDevcontainer *devcontainer;
  GStrv technologies;    /* IDs in the catalog. */
  GHashTable *versions;  /* From some of those IDs to the version wanted. The others have the catalog's default. */
  GPtrArray *sidecars;   /* SkerrySidecar: the services that are not the catalog's. */
  GStrv packages;        /* Debian's. */
  char *custom_commands; /* One RUN step a line. */

  char *setup; /* A shell command that installs the project's dependencies, or "". */
  char *check; /* One that runs its tests, or "". */
  char *start; /* One for each start of the container, which may never end, or "". */
} SkerryEnvironment;

/* With every default filled in. */
SkerryEnvironment *skerry_environment_new (void);
SkerryEnvironment *skerry_environment_copy (const SkerryEnvironment *self);
void skerry_environment_free (SkerryEnvironment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEnvironment, skerry_environment_free)

/* The image that its Dockerfile starts from: its dev container's, or else the base image. */
char *skerry_environment_dup_base (const SkerryEnvironment *self);

gboolean skerry_environment_has_technology (const SkerryEnvironment *self, const char *id);
void skerry_environment_set_technology (SkerryEnvironment *self, const char *id, gboolean wanted);

/* Each tidies a field as people type it (white space, repeats, order), and fails with SKERRY_ERROR_INVALID if it is
 * wrong. */
gboolean skerry_environment_check_base_image (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_devcontainer (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_technologies (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_versions (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_packages (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_custom_commands (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_setup (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_check (SkerryEnvironment *self, GError **error);
gboolean skerry_environment_check_start (SkerryEnvironment *self, GError **error);

/* Adds its fields to @object, under the names that the API gives them. */
void skerry_environment_write (const SkerryEnvironment *self, JsonObject *object);
/* Reads those that @object has, as the readers in skerry-members.h do. */
void skerry_environment_read (SkerryEnvironment *self, JsonObject *object, GError **first_error);
