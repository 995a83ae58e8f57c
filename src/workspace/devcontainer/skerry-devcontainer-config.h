#pragma once

#include "environment/devcontainer/skerry-devcontainer-text.h"
#include "environment/devcontainer/skerry-devcontainer.h"
#include "workspace/detect/skerry-project-files.h"
#include "workspace/devcontainer/skerry-build-files.h"

/* A devcontainer.json while it is read, on one worker thread. It gives the file's values with their variables replaced,
 * and notes in the description why one cannot be used. Everything is borrowed. */
typedef struct
{
  SkerryProjectFiles *project;
  SkerryBuildFiles *files;
  JsonObject *object;
  const char *folder;  /* The file's own, in the project. */
  JsonObject *service; /* Of its compose file, or NULL. */
  SkerryDevcontainerScope scope;

  /* What the reading fills in. */
  SkerryDevcontainer *description;
  SkerryDevcontainerSnapshot *snapshot;
  GPtrArray *failures; /* Why files could not be had. */
} SkerryDevcontainerConfig;

void skerry_devcontainer_config_ignore_for_type (SkerryDevcontainerConfig *self, const char *name);
void skerry_devcontainer_config_ignore_for_variable (SkerryDevcontainerConfig *self, const char *name);
/* For a file that cannot be had, so @error is also one of the failures. */
void skerry_devcontainer_config_ignore_for_error (SkerryDevcontainerConfig *self, const char *name,
                                                  const GError *error);
/* Ignores the members of @object that are not @known. */
void skerry_devcontainer_config_ignore_others (SkerryDevcontainerConfig *self, const char *prefix, JsonObject *object,
                                               const char *const *known);

/* Each of these three is NULL if the value is missing, or has to be ignored. */
JsonObject *skerry_devcontainer_config_get_object (SkerryDevcontainerConfig *self, JsonObject *parent,
                                                   const char *member);
/* A string, number or truth value as text with its variables replaced. */
char *skerry_devcontainer_config_dup_text (SkerryDevcontainerConfig *self, JsonNode *node, const char *name);
char *skerry_devcontainer_config_dup_member (SkerryDevcontainerConfig *self, JsonObject *object, const char *member);

/* A path of the file's, which may start with the project's own folder, as one in the project. NULL if it leads outside.
 */
char *skerry_devcontainer_config_resolve_path (SkerryDevcontainerConfig *self, const char *path);
