#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_TECHNOLOGY_RUNTIME,
  SKERRY_TECHNOLOGY_TOOL,
  SKERRY_TECHNOLOGY_SERVICE,
} SkerryTechnologyKind;

typedef struct _SkerryServiceKind SkerryServiceKind;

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
  const SkerryServiceKind *service; /* For one that runs as a sidecar. */
} SkerryTechnology;

const SkerryTechnology *skerry_catalog_list (gsize *count);
const SkerryTechnology *skerry_catalog_find (const char *id);
