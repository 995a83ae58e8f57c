#pragma once

#include <json-glib/json-glib.h>

/* A service of any image, which runs beside a sandbox on the same loopback. It is plain data that forms, parsers and
 * detectors fill in. It owns its members, and no string or list is NULL. Only the name and the image are needed.
 *
 * In JSON it is {name, image, variables, command, entrypoint, volume, files, user, port, portAliases, hostNames,
 * ready}. */
typedef struct
{
  char *name; /* Its ID in the sandbox, and its host name. */
  char *image;
  GStrv variables; /* NAME=value */
  GStrv command;   /* Empty for the image's, as is the next. */
  GStrv entrypoint;
  char *volume;       /* A folder to keep, besides those that the image declares as volumes; or "". */
  GStrv files;        /* As "init.sql:/etc/init.sql": it gets a copy of that file or folder of the project there. */
  char *user;         /* "" to have one chosen that needs no capabilities. */
  guint16 port;       /* Where it listens, or 0 for where its image says. */
  GStrv port_aliases; /* As "5433:5432": the first port leads to the second. */
  GStrv host_names;   /* Besides its name. */
  GStrv ready;        /* A command that must succeed in it before it counts as ready. */
} SkerrySidecar;

/* An empty @name is taken from the image when the service is checked. */
SkerrySidecar *skerry_sidecar_new (const char *name, const char *image);
SkerrySidecar *skerry_sidecar_copy (const SkerrySidecar *self);
void skerry_sidecar_free (SkerrySidecar *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySidecar, skerry_sidecar_free)

/* NULL if it is not set. */
const char *skerry_sidecar_get_variable (const SkerrySidecar *self, const char *name);
void skerry_sidecar_set_variable (SkerrySidecar *self, const char *name, const char *value);
/* The image without its tag and digest. */
char *skerry_sidecar_dup_repository (const SkerrySidecar *self);

/* Splits @text into words as a shell would, and replaces @words with them. Blank text gives none. */
gboolean skerry_sidecar_parse_command (const char *text, GStrv *words, GError **error);
/* The reverse. */
char *skerry_sidecar_format_command (const char *const *words);
gboolean skerry_sidecar_parse_port_alias (const char *text, guint16 *alias, guint16 *port);

/* Tidies it as people type it, and fails with SKERRY_ERROR_INVALID if it is wrong in itself. */
gboolean skerry_sidecar_check (SkerrySidecar *self, GError **error);
gboolean skerry_sidecar_check_host_name (const char *name, GError **error);
gboolean skerry_sidecar_check_port (guint port, GError **error);

/* Leaves out what is empty. */
JsonObject *skerry_sidecar_to_json (const SkerrySidecar *self);
/* Fails for a member that is unknown or of the wrong type. The result is not checked yet. */
SkerrySidecar *skerry_sidecar_from_json (JsonObject *object, GError **error);

/* A list owns its SkerrySidecar. */
GPtrArray *skerry_sidecar_list_new (void);
GPtrArray *skerry_sidecar_list_copy (GPtrArray *list);
SkerrySidecar *skerry_sidecar_list_find (GPtrArray *list, const char *name);
