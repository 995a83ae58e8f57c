#pragma once

#include <glib.h>

/* A link such as http://localhost:3000/docs, as an agent writes it for a server in its sandbox. */

/* The port that @link names on the machine of whoever wrote it, or 0 if it leads elsewhere. */
guint skerry_local_link_get_port (const char *link);
/* @link with the host and port of @base, another address. */
char *skerry_local_link_move (const char *link, const char *base);
