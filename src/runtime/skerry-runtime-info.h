#pragma once

#include "net/ssh/skerry-ssh.h"

/* What a runtime can do. skerry_runtime_create_group() refuses a description that needs something else, except that a
 * limit which cannot be kept is left out. */
typedef enum
{
  SKERRY_RUNTIME_LIMITS_MEMORY = 1 << 0,
  SKERRY_RUNTIME_LIMITS_CPUS = 1 << 1,
  SKERRY_RUNTIME_LIMITS_PROCESSES = 1 << 2,
  SKERRY_RUNTIME_BUILDS_IMAGES = 1 << 3,
  SKERRY_RUNTIME_RUNS_SIDECARS = 1 << 4,
  SKERRY_RUNTIME_MOUNTS_FOLDERS = 1 << 5,
  SKERRY_RUNTIME_CUTS_NETWORK = 1 << 6, /* It can leave a group with nothing but its loopback. */
  SKERRY_RUNTIME_OWNS_VOLUMES = 1 << 7, /* It can give every new volume to the container's user. */
  SKERRY_RUNTIME_PAUSES = 1 << 8,
  SKERRY_RUNTIME_ALL_FEATURES = (1 << 9) - 1,
} SkerryRuntimeFeatures;

/* What a runtime said of itself when Skerry connected. The runtime owns it, and it never changes afterwards. */
typedef struct
{
  const char *product; /* "Docker" or "Podman" */
  char *version;
  char *api_version;
  char *architecture;
  char *address; /* What skerry_runtime_connect() takes. */
  char *id;      /* Tells this runtime from others, across restarts. */
  SkerryRuntimeFeatures features;
  gboolean rootless;
  gboolean selinux;
  gboolean ends_with_login; /* It is on another machine, which stops its containers when the user's last login ends. */
  guint cpus;
  guint64 memory;

  /* Tells this Skerry's groups from those of other users of the runtime. It is the path of Skerry's data folder, and on
   * another machine this computer's name, a colon and that path. */
  char *owner;
  /* Who a container must run as, so that what it writes in a mounted folder is the user's. */
  guint uid;
  guint gid;

  SkerrySsh *ssh; /* The machine whose folders it mounts, or NULL if that is this computer. */
  char *home;     /* The user's home folder there. */
  GStrv storage;  /* The folders there that hold its volumes, layers and logs. NULL if it does not say. */
  char *socket;   /* The path of the socket that controls it, if that is on this computer. */
} SkerryRuntimeInfo;
