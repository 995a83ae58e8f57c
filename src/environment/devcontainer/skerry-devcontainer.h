#pragma once

#include <json-glib/json-glib.h>

/* A property of a devcontainer.json, with what it is set to or why it is ignored. The text comes from the project, so
 * it is never markup. */
typedef struct
{
  char *name;
  char *text;
} SkerryDevcontainerEntry;

/* A project's dev container, as it was when it was read. It is plain data that owns its members, and none is NULL.
 *
 * It only describes. What is built comes from the snapshot, which Skerry takes from the project when a sandbox is
 * created or edited with a dev container that has none. */
typedef struct
{
  char *path;             /* In the project, or "" for the first of the usual places. */
  char *digest;           /* Of what the user was shown, or "" to accept whatever the project has by then. */
  char *snapshot;         /* "" until it is accepted. */
  GHashTable *files;      /* From the path of each file that defines it to a digest. */
  GPtrArray *used;        /* SkerryDevcontainerEntry */
  GPtrArray *ignored;     /* SkerryDevcontainerEntry */
  gboolean has_image;     /* It brings an image, which takes the place of the environment's base image. */
  gboolean builds_online; /* Its Dockerfile or its features run with an open network. */
  char *setup;            /* Its commands for a new container as one shell command, or "". */
  char *start;            /* The same for every start. */
  GArray *ports;          /* guint */
} SkerryDevcontainer;

SkerryDevcontainer *skerry_devcontainer_new (const char *path);
/* These two take NULL. */
SkerryDevcontainer *skerry_devcontainer_copy (const SkerryDevcontainer *self);
void skerry_devcontainer_free (SkerryDevcontainer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDevcontainer, skerry_devcontainer_free)

/* Each adds an entry, unless the same is there. */
void skerry_devcontainer_use (SkerryDevcontainer *self, const char *name, const char *value);
void skerry_devcontainer_ignore (SkerryDevcontainer *self, const char *name, const char *reason);

/* The files that define the two differently, in order. */
GStrv skerry_devcontainer_compare (const SkerryDevcontainer *self, const SkerryDevcontainer *other);

/* The name of the image that is built from it, and that a sandbox's Dockerfile starts from. */
char *skerry_devcontainer_dup_image_name (const SkerryDevcontainer *self, const char *base_image);

JsonObject *skerry_devcontainer_to_json (const SkerryDevcontainer *self);
/* Reads the member "devcontainer" into @target, as the readers in skerry-members.h do. It is such an object, a path,
 * true for the first of the usual places, or false, which makes @target NULL. */
void skerry_devcontainer_read (JsonObject *object, SkerryDevcontainer **target, GError **first_error);
