#pragma once

#include "runtime/skerry-group-key.h"
#include "runtime/skerry-runtime-info.h"
#include "runtime/skerry-status.h"
#include "runtime/skerry-user.h"

/* One container, as its runtime listed it. */
typedef struct
{
  char *id;
  char *name;
  char *image;
  char *generation; /* "" if it was made without one, as by another program. */
  char *service;    /* NULL for a main container. */
  SkerryStatus status;
  int exit_status;
  gint64 created; /* In seconds since 1970. */

  /* As it was made; each may be NULL. */
  char *owner;
  char *project;
  char *record;
  char *user;    /* UID:GID of a sandbox's main container. */
  GStrv volumes; /* Those that it mounts. It is not NULL if the user is known. */
} SkerryContainer;

/* What a runtime held for one sandbox at one moment: a main container and its sidecars, or two generations of those
 * while one replaces the other. Only the runtime that lists it writes to it, so afterwards any thread may read it. */
typedef struct
{
  SkerryGroupKey *key;
  GPtrArray *containers; /* SkerryContainer */
  gboolean has_network;  /* Known only to a listing with SKERRY_LIST_RESOURCES. */
} SkerryGroup;

SkerryGroup *skerry_group_new (SkerryGroupKey *key);
SkerryGroup *skerry_group_ref (SkerryGroup *self);
void skerry_group_unref (SkerryGroup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGroup, skerry_group_unref)

/* Adds a copy. */
void skerry_group_add (SkerryGroup *self, const SkerryContainer *container);

/* The main container (@service NULL) or a sidecar. A NULL @generation finds the newest; @self may be NULL. */
const SkerryContainer *skerry_group_find (const SkerryGroup *self, const char *generation, const char *service);
/* Whether it has containers of any other generation. @self may be NULL. */
gboolean skerry_group_has_leftovers (const SkerryGroup *self, const char *generation);

/* An empty table of SkerryGroup by ID, and the group in it for @key, which is added if it is missing. */
GHashTable *skerry_group_table_new (void);
SkerryGroup *skerry_group_table_ensure (GHashTable *groups, SkerryGroupKey *key);

/* Of a main container. One that does not say runs as the user of @info. */
SkerryUser skerry_container_get_user (const SkerryContainer *self, const SkerryRuntimeInfo *info);
/* Whether it has processes, also paused ones. @self may be NULL here and below. */
gboolean skerry_container_is_up (const SkerryContainer *self);
/* Whether it runs or can be started. */
gboolean skerry_container_is_usable (const SkerryContainer *self);
