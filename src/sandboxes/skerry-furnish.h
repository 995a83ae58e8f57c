#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-tar.h"

G_BEGIN_DECLS

/* All of these block. The first gives a new container, before its first start, what no shared image can hold: an
 * account with
 * @shell for the user's uid, the volumes among @mounts as the user's own, and @files, whose paths are absolute. */
gboolean skerry_furnish_container (SkerryDocker *docker, const char *container, JsonArray *mounts, const char *shell,
                                   const SkerryTarEntry *files, gsize n_files, GError **error);

/* @files have absolute paths. */
gboolean skerry_furnish_files (SkerryDocker *docker, const char *container, const SkerryTarEntry *files, gsize n_files,
                               GError **error);

/* The relay of this version of Skerry, also over a running one. */
GBytes *skerry_furnish_load_relay (GError **error);
gboolean skerry_furnish_relay (SkerryDocker *docker, const char *container, GError **error);

G_END_DECLS
