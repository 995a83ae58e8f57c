#pragma once

#include "workspace/detect/skerry-project-files.h"

/* A project's compose files as one: overrides, `include` and `extends` merged, and variables replaced. The files are
 * untrusted. Nothing outside the project is read, nor this computer's variables, nor a file that is hidden from the
 * agent. It is for one worker thread. */
typedef struct _SkerryComposeFile SkerryComposeFile;

/* Blocks. The files that Compose would take in @folder: the main one, then its override. Empty if there is none. */
GStrv skerry_compose_file_find (SkerryProjectFiles *files, const char *folder);

/* Blocks. Later @paths override earlier ones. @readable lists the files of variables that the agent may read although
 * their names look like secrets, and may be NULL. What is wrong becomes a problem of @files, and the result is NULL if
 * a file cannot be read. */
SkerryComposeFile *skerry_compose_file_read (SkerryProjectFiles *files, const char *const *paths,
                                             const char *const *readable);
void skerry_compose_file_free (SkerryComposeFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryComposeFile, skerry_compose_file_free)

const char *const *skerry_compose_file_get_paths (SkerryComposeFile *self);
/* By name, in the order of the files. Every scalar is a string. In each service, `environment` is an object that has
 * what `env_file` gives too, `depends_on` and `networks` are objects, and `build` is an object whose `context` is
 * relative to the project, and whose `args` are an object. */
JsonObject *skerry_compose_file_get_services (SkerryComposeFile *self);
/* Sentences on what could not be had for the service @name, such as a variable's value. Never NULL. */
const char *const *skerry_compose_file_get_notes (SkerryComposeFile *self, const char *name);
