#pragma once

#include "profiles/skerry-profile-draft.h"
#include "profiles/skerry-profile-values.h"
#include "servers/skerry-servers.h"

/* A profile at one moment, with the defaults applied. It never changes, so any thread may hold a reference. */
typedef struct
{
  char *id;
  char *name;
  char *description;
  gboolean enabled;
  gboolean locked;

  char *server; /* Its ID. */
  char *server_name;
  gboolean remote;
  char *host_folder; /* On a plain SSH host, where commands run without a container. Else NULL. */

  SkerryEnvironment *environment; /* Only what goes into an image: the base, technologies, versions and packages. */
  double cpus;
  guint64 memory; /* In bytes. */
  SkerryNetworkMode network;
  GStrv allowed_hosts; /* Patterns, for the guarded network. */
  guint lifetime;      /* Idle seconds after which the container stops, or 0 for never. */
  guint time_limit;    /* Seconds for one command, or 0 for none. */

  char *persistent_path;   /* NULL while the persistent folder is off. */
  char *persistent_volume; /* Always set. It depends only on the ID and on Skerry's data folder. */

  SkerryFileChoices *choices;

  char *instruction; /* The General and the extra one together, with {{date}} still in it. */
  GStrv variables;   /* The names of the shared variables. */
  GStrv files;       /* The paths of the shared files. */
} SkerryProfileSnapshot;

/* On the main thread. @draft has been checked. @server is NULL if there is none with the draft's ID. */
SkerryProfileSnapshot *skerry_profile_snapshot_new (const SkerryProfileDraft *draft, const char *general_instruction,
                                                    SkerryServer *server, gboolean enabled, gboolean locked);
SkerryProfileSnapshot *skerry_profile_snapshot_ref (SkerryProfileSnapshot *self);
void skerry_profile_snapshot_unref (SkerryProfileSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProfileSnapshot, skerry_profile_snapshot_unref)

/* The Dockerfile of its image, or NULL if the base image is all it takes. */
char *skerry_profile_snapshot_dup_dockerfile (const SkerryProfileSnapshot *self);
/* For a card, translated: “2 CPUs · 2 GiB · Open network · Stops after 30 min · This Computer”. */
char *skerry_profile_snapshot_summarize (const SkerryProfileSnapshot *self);
/* What the defaults make of its fields, with amounts in bytes and seconds. */
JsonObject *skerry_profile_snapshot_to_json (const SkerryProfileSnapshot *self);
