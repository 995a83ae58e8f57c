#pragma once

#include "workspace/sync/skerry-endpoint.h"

/* A project's folder, and the way to reach the machine that has it. It never changes, so any thread may use it. */
typedef struct _SkerryProject SkerryProject;

/* Blocks. */
typedef SkerryEndpoint *(*SkerryProjectOpenFunc) (const SkerryProject *project, const char *folder,
                                                  GCancellable *cancellable, GError **error);

struct _SkerryProject
{
  char *folder;
  /* These are NULL for a folder on this computer. */
  SkerryProjectOpenFunc open;
  SkerryRuntime *runtime;
  char *image; /* One that @runtime has. */
};

SkerryProject *skerry_project_new_local (const char *folder);
SkerryProject *skerry_project_new_remote (const char *folder, SkerryProjectOpenFunc open, SkerryRuntime *runtime,
                                          const char *image);
SkerryProject *skerry_project_ref (SkerryProject *self);
void skerry_project_unref (SkerryProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProject, skerry_project_unref)

gboolean skerry_project_equal (const SkerryProject *a, const SkerryProject *b);
/* Blocks. Opens @folder, which is the project's or another on its machine, such as its repository. */
SkerryEndpoint *skerry_project_open (const SkerryProject *self, const char *folder, GCancellable *cancellable,
                                     GError **error);
