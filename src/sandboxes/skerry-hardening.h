#pragma once

#include "runtime/docker/skerry-docker.h"

G_BEGIN_DECLS

/* What every container of Skerry's has in common, in the Engine API's words. */

#define SKERRY_HOST_NAME "sandbox"
#define SKERRY_DEFAULT_PROCESSES 2048

typedef struct
{
  guint64 memory; /* In bytes. */
  double cpus;    /* 0 for all. */
  guint processes;
} SkerryLimits;

/* A HostConfig with no capabilities, no way to gain any, an init, a bounded log, and the limits that @engine can keep.
 */
JsonObject *skerry_hardening_new_host_config (const SkerryDockerInfo *engine, SkerryLimits limits);

/* Who a container runs as, so that what it writes in the project is the user's. */
guint skerry_hardening_get_uid (const SkerryDockerInfo *engine);
guint skerry_hardening_get_gid (const SkerryDockerInfo *engine);

/* Makes @body, which has a HostConfig, that of a container that works on a project: its user, host name, working
 * folder, @mounts and @network (NULL for none). @local_names, up to NULL, are further names for its loopback. If
 * @guarded, its variables lead programs to the gateway's proxy; they are added to any Env that @body has. */
void skerry_hardening_set_workplace (JsonObject *body, const SkerryDockerInfo *engine, JsonArray *mounts,
                                     const char *network, gboolean guarded, const char *const *local_names);

/* The value of SKERRY_LABEL_STATE on @engine. Another machine's is told this computer's name too. */
char *skerry_hardening_dup_state (const SkerryDockerInfo *engine);

G_END_DECLS
