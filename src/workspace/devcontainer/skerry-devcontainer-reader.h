#pragma once

#include "environment/devcontainer/skerry-devcontainer-snapshot.h"
#include "environment/devcontainer/skerry-devcontainer.h"
#include "workspace/detect/skerry-compose-file.h"
#include "workspace/rules/skerry-rules.h"

/* What a project's devcontainer.json comes to. It is plain data and owns its members, but must not outlive the
 * SkerryProjectFiles. */
typedef struct
{
  SkerryDevcontainer *description;
  SkerryDevcontainerSnapshot *snapshot;
  /* With a compose file: that, the service that the sandbox stands for, and those to run besides. Else NULL. */
  SkerryComposeFile *compose;
  char *service;
  GStrv run_services; /* NULL for all. */
} SkerryDevcontainerReading;

void skerry_devcontainer_reading_free (SkerryDevcontainerReading *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDevcontainerReading, skerry_devcontainer_reading_free)

/* Blocks. The paths of the project's files, in the order in which the specification looks for them. */
GStrv skerry_devcontainer_find (SkerryProjectFiles *files);

/* Blocks. Reads the file at @path, or the first for "". The file is untrusted, and nothing of it is run. A part that
 * cannot be used is ignored, with the reason; only a file that is missing (SKERRY_ERROR_NOT_FOUND) or malformed fails.
 *
 * Without @rules the snapshot has only its recipe. With them it also has the files to build from, and it is a failure
 * if those cannot be had. The description is the same either way. */
SkerryDevcontainerReading *skerry_devcontainer_read_project (SkerryProjectFiles *files, const char *path,
                                                             SkerryRules *rules, GError **error);
