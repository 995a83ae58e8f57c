#pragma once

#include "environment/skerry-environment.h"
#include "workspace/detect/skerry-project-files.h"
#include "workspace/detect/skerry-version-range.h"

/* All that a project's files say about versions, from which one version of each technology is chosen. */
typedef struct _SkerryVersionRequests SkerryVersionRequests;

/* Where two requests cannot both be met, the one of the earlier kind is. Within a kind, the one that was added first
 * is. */
typedef enum
{
  SKERRY_REQUEST_OWN_FILE,        /* Such as .python-version, which uv obeys whatever is installed. */
  SKERRY_REQUEST_VERSION_MANAGER, /* Such as mise.toml. */
  SKERRY_REQUEST_MANIFEST,        /* Such as pyproject.toml. */
  SKERRY_REQUEST_INFERRED,        /* Such as what a lockfile's format implies. */
  SKERRY_N_REQUEST_KINDS,
} SkerryRequestKind;

SkerryVersionRequests *skerry_version_requests_new (void);
void skerry_version_requests_free (SkerryVersionRequests *self);

/* Takes @range, which the file @path wants the catalog's technology @id in. */
void skerry_version_requests_add (SkerryVersionRequests *self, const char *id, SkerryRequestKind kind,
                                  SkerryVersionRange *range, const char *path);

/* Fills in the versions of @environment's technologies, and puts in @sources the path that decided each. A folder whose
 * request gave way to another folder's becomes a problem of @files. */
void skerry_version_requests_resolve (SkerryVersionRequests *self, SkerryEnvironment *environment, GHashTable *sources,
                                      SkerryProjectFiles *files);
