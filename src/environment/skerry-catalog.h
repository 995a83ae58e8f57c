#pragma once

#include <glib.h>

/* In an image: the folder of all that the installer installs, and the installer itself (installer/install.sh). */
#define SKERRY_RUNTIMES_PATH "/opt/runtimes"
#define SKERRY_INSTALLER_PATH SKERRY_RUNTIMES_PATH "/install"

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
  const char *default_version;      /* Only for those that the installer has, in the version that a project asks for. */
  const char *runtime;              /* The ID of the runtime that a tool needs. */
  const char *brings;               /* That of a tool which a runtime always comes with. */
  const char *markers;              /* Patterns, parted by spaces, of the files that show a project needs it. */
  const char *packages;             /* Debian's, parted by spaces. */
  const char *install;              /* A shell command, run as root after the packages are installed. */
  const char *locations;            /* The rest of an ENV line that the later steps of the build need too. */
  const char *environment;          /* The rest of an ENV line for the sandbox's user. */
  const SkerryServiceKind *service; /* For one that runs as a sidecar. */
} SkerryTechnology;

const SkerryTechnology *skerry_catalog_list (gsize *count);
const SkerryTechnology *skerry_catalog_find (const char *id);
