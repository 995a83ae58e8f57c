#pragma once

#include "gateway/skerry-gateway.h"

/* Reads and writes the values of a profile's settings as people type them. */

/* `90 s`, `2h`, `1 h 30 min` or `never` (0) as seconds. A bare number counts in @unit seconds. */
gboolean skerry_duration_parse (const char *text, guint unit, guint *seconds, GError **error);
/* `2`, `1.5`, `1,5` or `2 CPUs`. */
gboolean skerry_cpus_parse (const char *text, double *cpus, GError **error);

/* Each in a form that reads back the same, in any language. */
char *skerry_duration_format (guint seconds);
char *skerry_cpus_format (double cpus);
char *skerry_memory_format (guint64 bytes);

/* "guarded", "open" or "offline" */
const char *skerry_profile_network_name (SkerryNetworkMode mode);

/* A copy of @text without Unicode white space at its ends. */
char *skerry_profile_text_strip (const char *text);
