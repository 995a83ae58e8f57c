#pragma once

#include "runtime/docker/skerry-docker.h"
#include "sandboxes/skerry-sandbox.h"

typedef struct
{
  char *id;
  char *name;
  char *image;
  char *generation; /* "" if another program made it. */
  char *service;    /* NULL for a main container. */
  SkerryStatus status;
  int exit_status;
  gint64 created; /* In seconds since 1970. */
  JsonObject *labels;
} SkerryContainer;

/* A group is a GPtrArray of the SkerryContainer that belong to one sandbox. */

/* The path that lists every labelled container, and its answer as a table of groups by sandbox ID. */
char *skerry_groups_dup_path (void);
GHashTable *skerry_groups_parse (JsonNode *answer);
/* Blocks. A sandbox without containers gives an empty group. */
GPtrArray *skerry_group_fetch (SkerryDocker *docker, const char *sandbox_id, GError **error);

/* The main container (@service NULL) or a sidecar. A NULL @generation finds the newest; @group may be NULL. */
const SkerryContainer *skerry_group_find (GPtrArray *group, const char *generation, const char *service);
/* Whether it has containers of any other generation. */
gboolean skerry_group_has_leftovers (GPtrArray *group, const char *generation);

gboolean skerry_container_is_up (const SkerryContainer *self);
/* Blocks. In microseconds since 1970, or 0 if the engine does not say. @running may be NULL. */
gint64 skerry_container_get_start_time (const char *id, SkerryDocker *docker, gboolean *running);
