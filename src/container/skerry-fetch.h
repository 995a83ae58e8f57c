#pragma once

#include "runtime/skerry-runtime.h"

/* Copies a file or folder from a running container to this computer, which is `skerry cp`. What the container has is
 * untrusted: no link is followed on either side, and no set-id bit comes out. Links that lead out of what is copied,
 * repositories and special files are left out. Everything here is copied. */
typedef struct
{
  const char *container;
  const char *path;        /* Absolute, or relative to the workspace, or starting with "~". */
  const char *destination; /* Absolute. If it is a folder, the copy is made in it. */
  gboolean overwrite;      /* Without it, a destination that exists is SKERRY_ERROR_CONFLICT. */
} SkerryFetchRequest;

typedef struct
{
  char *destination;
  guint files;
  GPtrArray *left_out; /* Paths inside the container, as UTF-8. */
} SkerryFetchResult;

void skerry_fetch_result_free (SkerryFetchResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryFetchResult, skerry_fetch_result_free)

/* Each file arrives whole or not at all. After a failure, those that had arrived stay. */
void skerry_fetch_async (SkerryRuntime *runtime, const SkerryFetchRequest *request, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data);
SkerryFetchResult *skerry_fetch_finish (GAsyncResult *result, GError **error);
