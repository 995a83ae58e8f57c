#pragma once

#include "workspace/detect/skerry-project-files.h"

/* A project's compose files as one: overrides, `include` and `extends` merged, and variables replaced. The files are
 * untrusted. Nothing outside the project is read, nor this computer's variables, nor a file that is hidden from the
 * agent (see skerry_project_files_set_hiding()). It is for one worker thread, and must not outlive the
 * SkerryProjectFiles. */
typedef struct _SkerryComposeFile SkerryComposeFile;

/* Blocks. The files that Compose would take, the main one and then its override; or else one that is named for
 * development or tests. Empty if there is none. */
GStrv skerry_compose_file_find (SkerryProjectFiles *files);

/* Blocks. Later @paths override earlier ones. What is wrong becomes a problem of @files, and the result is NULL if one
 * of @paths cannot be read. */
SkerryComposeFile *skerry_compose_file_read (SkerryProjectFiles *files, const char *const *paths);
void skerry_compose_file_free (SkerryComposeFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryComposeFile, skerry_compose_file_free)

const char *const *skerry_compose_file_get_paths (SkerryComposeFile *self);
/* By name, in the order of the files, and as skerry-compose-service.h describes them. `environment` has what `env_file`
 * gives too, and neither it nor `build.args` has a null. */
JsonObject *skerry_compose_file_get_services (SkerryComposeFile *self);
/* Blocks. What @path in the project is, if a sandbox may have it. */
GFileType skerry_compose_file_get_path_type (SkerryComposeFile *self, const char *path);
/* Blocks. The image that a service's @build starts from, as it is written. NULL if that cannot be told, or if the
 * Dockerfile has a command of its own. @build may be NULL. */
char *skerry_compose_file_dup_base_image (SkerryComposeFile *self, JsonObject *build);
/* Sentences on what could not be had for the service @name, such as a variable's value. Never NULL. */
const char *const *skerry_compose_file_get_notes (SkerryComposeFile *self, const char *name);
