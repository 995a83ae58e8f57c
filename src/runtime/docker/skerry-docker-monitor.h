#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* What the engine tells of running containers: their use of resources, their logs and their events. SkerryRuntimeClass
 * describes the functions. */

void skerry_docker_parse_stats (JsonObject *reply, SkerryStats *stats);
/* Blocks. */
gboolean skerry_docker_sample (SkerryDocker *docker, const char *container, SkerryStats *stats,
                               GCancellable *cancellable, GError **error);
/* Blocks. */
gboolean skerry_docker_read_log (SkerryDocker *docker, const char *container, guint tail, gboolean follow,
                                 SkerryLogSinkFunc sink, gpointer user_data, GCancellable *cancellable, GError **error);
void skerry_docker_watch (SkerryDocker *docker, SkerryRuntimeEventFunc func, gpointer user_data, GTask *task);
