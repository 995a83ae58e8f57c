#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_TECHNOLOGY_RUNTIME,
  SKERRY_TECHNOLOGY_TOOL,
  SKERRY_TECHNOLOGY_SERVICE,
} SkerryTechnologyKind;

/* A service's container, which joins the sandbox's network namespace. Lists end with NULL. */
typedef struct
{
  const char *image;
  const char *user;
  guint16 port;
  const char *data_path;
  const char *command[6];
  const char *environment[4];
  const char *client_environment[11]; /* For the main container. */
  const char *ready_command[8];
} SkerrySidecar;

/* Something that can be put in a sandbox. */
typedef struct
{
  SkerryTechnologyKind kind;
  const char *id;
  const char *title;
  const char *description; /* Not yet translated. */
  gboolean always;
  const char *markers;              /* Patterns, parted by spaces, of the files that show a project needs it. */
  const char *packages;             /* Debian's, parted by spaces. */
  const char *install;              /* A shell command, run as root after the packages are installed. */
  const char *environment;          /* The rest of an ENV line. */
  const char *proxy_environment[3]; /* For programs that ignore HTTP_PROXY. */
  const SkerrySidecar *sidecar;
} SkerryTechnology;

const SkerryTechnology *skerry_catalog_list (gsize *count);
const SkerryTechnology *skerry_catalog_find (const char *id);
