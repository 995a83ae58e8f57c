#pragma once

#include "runtime/docker/skerry-docker.h"

typedef struct
{
  const char *const *argv;
  const char *const *environment; /* NAME=value, or NULL */
  gboolean tty;                   /* Output is raw with a terminal, and in frames (skerry-demux.h) without. */
} SkerryExecOptions;

/* Starts a command in a running container, as its user, and returns its standard streams. @exec_id, if not NULL,
 * receives the ID for /exec/ID/resize and /exec/ID/json. The first form blocks. */
GSocketConnection *skerry_exec_start (SkerryDocker *docker, const char *container, const SkerryExecOptions *options,
                                      char **exec_id, GCancellable *cancellable, GError **error);
void skerry_exec_start_async (SkerryDocker *docker, const char *container, const SkerryExecOptions *options,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GSocketConnection *skerry_exec_start_finish (SkerryDocker *docker, GAsyncResult *result, char **exec_id,
                                             GError **error);

/* Blocks. Runs a command to its end, feeding it @input and writing its standard output to @output (either may be
 * NULL). An exit status other than 0 is SKERRY_ERROR_FAILED, with the start of its standard error as the message. */
gboolean skerry_exec_run (SkerryDocker *docker, const char *container, const char *const *argv, GInputStream *input,
                          GOutputStream *output, GCancellable *cancellable, GError **error);
