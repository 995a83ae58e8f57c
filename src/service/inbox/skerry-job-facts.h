#pragma once

#include "commands/skerry-command-runner.h"

/* What the inbox says of a finished job that takes reading the disk. Any thread may own it. */
typedef struct
{
  char *last_line; /* Of its output, or NULL. */
  guint n_files;
} SkerryJobFacts;

/* Call it on the main thread. What cannot be read is left out, so it fails only if it is cancelled. */
void skerry_job_facts_read_async (SkerryCommandRunner *commands, SkerryJob *job, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
SkerryJobFacts *skerry_job_facts_read_finish (SkerryJob *job, GAsyncResult *result, GError **error);
void skerry_job_facts_free (SkerryJobFacts *self);
