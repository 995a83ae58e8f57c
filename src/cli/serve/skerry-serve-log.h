#pragma once

#include <glib.h>

/* The log of a core that a command started in the background, which has no terminal and may have no journal. Once it
 * holds 1 MiB it is renamed to serve.log.1, replacing the one before. */

char *skerry_serve_log_dup_path (void);
/* Blocks. A descriptor that appends to the log, or -1. */
int skerry_serve_log_open (void);
/* For the core, whose standard error is such a descriptor: sends every message there, and keeps to the limit. */
void skerry_serve_log_install (void);
