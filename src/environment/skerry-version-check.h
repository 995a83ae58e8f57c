#pragma once

#include "environment/skerry-environment.h"
#include "runtime/skerry-runtime.h"

/* Finds out before a build whether the versions that an environment asks for can be had. The installer itself is
 * asked, on the engine that will build, so the answer holds for that machine's processor, proxy and registries. That
 * takes some seconds, and answers are remembered for an hour.
 *
 * A version about which nothing could be learned, as without a network, has no answer: the engine's cache may still
 * have its layer. Default versions are not asked about. */
typedef struct
{
  char *id;
  char *wanted;
  char *found;   /* What will be installed, or NULL if nothing of that series can be had. */
  char *message; /* For the user. NULL if it gets what it asked for. */
} SkerryVersionAnswer;

void skerry_version_answer_free (SkerryVersionAnswer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryVersionAnswer, skerry_version_answer_free)

/* The installer's answer about @wanted of the technology @id in the log of a build, or NULL. */
SkerryVersionAnswer *skerry_version_answer_parse (const char *log, const char *id, const char *wanted);

/* Blocks. For an image that is about to be built from @base. It fails with SKERRY_ERROR_INVALID if a version cannot be
 * had, and tells @progress of one that is replaced by a near one. */
gboolean skerry_version_check (SkerryRuntime *runtime, const SkerryEnvironment *environment, const char *base,
                               SkerryProgress *progress, GCancellable *cancellable, GError **error);

/* For a form. It asks in the default base image, since the one in the form may be half typed or not yet agreed to. The
 * result is an array of SkerryVersionAnswer, and the only error is cancellation. */
void skerry_version_check_async (SkerryRuntime *runtime, const SkerryEnvironment *environment,
                                 GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GPtrArray *skerry_version_check_finish (GAsyncResult *result, GError **error);
