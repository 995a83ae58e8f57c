#pragma once

#include "runtime/skerry-group-key.h"
#include "runtime/skerry-mount.h"

/* The description of a group that a runtime is asked to make. It is plain data, which its maker fills in and which owns
 * its members.
 *
 * It has no fields for the hardening, which is the same for all: every container has an init, a bounded log, no
 * capabilities, no way to gain any, no published port and no health check. The containers of a group share one
 * loopback, on which the names SKERRY_HOST_NAME and those of the services resolve. */

#define SKERRY_HOST_NAME "sandbox"

typedef struct
{
  guint64 memory; /* In bytes, without swap. */
  double cpus;    /* 0 for all. */
  guint processes;
} SkerryResourceLimits;

typedef struct
{
  char *service; /* NULL for the main container. */
  char *image;
  char *user;           /* A name in the image, or UID:GID. */
  char *working_folder; /* NULL for the image's. */
  /* The main container runs exactly this. A sidecar's image gets it as the arguments of its own entry point, or keeps
   * its own arguments if this is NULL. */
  GStrv command;
  GPtrArray *environment; /* NAME=value */
  GPtrArray *mounts;      /* SkerryMount */
  /* For a helper that runs as root: it may read, write and give away any file. Those are the only capabilities that
   * a container ever gets. */
  gboolean ignores_file_modes;

  /* Only a sidecar has these, and each may be NULL. */
  GStrv entrypoint;    /* In place of its image's. */
  GStrv host_names;    /* Besides the service's. */
  char *volume_prefix; /* How the names of its volumes begin. */
} SkerryContainerSpec;

typedef struct
{
  SkerryGroupKey *key;
  char *generation; /* Tells these containers from those that they replace. */
  char *name;       /* Of the main container, as the runtime's own tools show it. */
  char *project;    /* Shown to other programs, or NULL. */
  char *record;     /* Any text, or NULL. It comes back as SkerryContainer's record. */

  SkerryContainerSpec *main;
  GPtrArray *sidecars;         /* SkerryContainerSpec */
  SkerryResourceLimits limits; /* Each container has them to itself. */
  gboolean has_network;        /* Without one it has only its loopback. */

  /* Unless this is NULL, the main container's user is a UID:GID, who gets an account with this shell and owns the
   * volumes. */
  char *shell;
  char *shared_volume; /* A mounted volume that is not the group's own, or NULL. */
  char *own_folder;    /* Where the runtime may keep files on its machine until the group is removed, or NULL. */
} SkerryGroupSpec;

/* With a main container of @image that has nothing else yet. */
SkerryGroupSpec *skerry_group_spec_new (SkerryGroupKey *key, const char *generation, const char *image);
void skerry_group_spec_free (SkerryGroupSpec *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGroupSpec, skerry_group_spec_free)

/* The group owns the result. */
SkerryContainerSpec *skerry_group_spec_add_sidecar (SkerryGroupSpec *self, const char *service, const char *image);
/* The names of the volumes that its containers mount. The group owns the strings. */
GPtrArray *skerry_group_spec_list_volumes (const SkerryGroupSpec *self);

void skerry_container_spec_set_variable (SkerryContainerSpec *self, const char *name, const char *value);
/* Each of @assignments, up to NULL, is NAME=value. */
void skerry_container_spec_add_variables (SkerryContainerSpec *self, const char *const *assignments);
