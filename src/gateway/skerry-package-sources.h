#pragma once

#include <glib.h>

/* The hosts of the web addresses in @text, sorted. */
GStrv skerry_package_sources_parse (const char *text, gsize length);
