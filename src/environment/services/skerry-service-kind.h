#pragma once

#include "environment/services/skerry-sidecar.h"
#include "environment/skerry-catalog.h"

/* A database whose image Skerry knows, under any name and at any version: how to start it without capabilities, how to
 * reach it, and that undo can cover its data. Each is a row of the catalog too. Lists end with NULL. */
struct _SkerryServiceKind
{
  const char *id;
  const char *repositories[8]; /* The catalog's comes first. The others keep its contract. */
  const char *version;         /* The tag that the catalog takes by default. */
  /* How many leading numbers of a version must be equal for one server to open the files of another. */
  guint series_length;
  const char *user;
  guint16 port;
  const char *data_path;
  const char *command[4]; /* The catalog's, as is the next. */
  const char *variables[4];
  const char *ready[4]; /* If it is empty, the server is ready once it listens. */

  /* Adds what @sidecar lacks to start and to listen on its port, which is set. */
  void (*complete) (SkerrySidecar *sidecar);
  /* Adds to @variables those by which programs in the sandbox find it. */
  void (*advertise) (const SkerrySidecar *sidecar, GStrvBuilder *variables);
};

/* The catalog's services. */
const SkerryTechnology *skerry_service_technologies (gsize *count);

/* By its image. NULL for any other service. */
const SkerryServiceKind *skerry_sidecar_find_kind (const SkerrySidecar *self);
/* The leading numbers of its image's version, such as "17" or "8.4", or "" if the tag has none. It must have a kind. */
char *skerry_sidecar_dup_series (const SkerrySidecar *self);
/* Where it will listen, as far as its settings tell, or 0. */
guint16 skerry_sidecar_find_port (const SkerrySidecar *self);
