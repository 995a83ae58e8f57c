#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "commands/skerry-command-cleanup.h"
#include "commands/skerry-run.h"

/* One request to run a command or start a job, from its checks to its result. It waits for the server, resolves the
 * project folder and the variables on a worker, opens the executor, and then runs as a turn of its history. It is for
 * the main thread, and lives as long as its task. */

/* What a request works with. The owner keeps these alive until every request has finished. */
typedef struct
{
  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryExecutorPool *executors;
  SkerryCommandCleanup *cleanup;
  SkerryJobList *jobs;
  gint64 database; /* The store's ID. */
} SkerryRunContext;

typedef enum
{
  SKERRY_RUN_REQUEST_COMMAND,
  SKERRY_RUN_REQUEST_TEST, /* A command without a project, which also runs while the profile is off. */
  SKERRY_RUN_REQUEST_JOB,
} SkerryRunRequestKind;

void skerry_run_request_async (const SkerryRunContext *context, SkerryRunRequestKind kind,
                               const SkerryRunOptions *options, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data);
/* For a command or a test, and for a job. */
SkerryRunResult *skerry_run_request_finish (GAsyncResult *result, GError **error);
SkerryJob *skerry_run_request_finish_job (GAsyncResult *result, GError **error);
