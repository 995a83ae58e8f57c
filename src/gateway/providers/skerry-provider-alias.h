#pragma once

/* Other programs' names for providers, which any thread may look up. The command line, which has no libsoup, needs them
 * too, so they are kept apart from the providers. */

#include <glib.h>

/* The ID of the provider that @alias names, or NULL. */
const char *skerry_provider_alias_find (const char *alias);
