#pragma once

#include "commands/skerry-executor.h"
#include "commands/skerry-run.h"

/* Runs an errand to its end in a @place that is open, which it holds meanwhile. Of @options it takes the errand, its
 * arguments, a time limit that is not negative, and the streams. */
void skerry_run_async (SkerryExecutor *executor, const SkerryRunOptions *options, SkerrySecrets *secrets,
                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryRunResult *skerry_run_finish (GAsyncResult *result, GError **error);
