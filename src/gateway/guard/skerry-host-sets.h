#pragma once

#include <glib.h>

/* Hosts that are commonly allowed together. A set is ticked when a spec's allowed hosts have all of its patterns. */
typedef struct
{
  const char *id;
  const char *title;           /* Not yet translated. */
  const char *description;     /* Not yet translated. */
  const char *const *patterns; /* Canonical, up to NULL. */
} SkerryHostSet;

const SkerryHostSet *skerry_host_set_list (gsize *count);
