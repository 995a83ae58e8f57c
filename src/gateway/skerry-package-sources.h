#pragma once

#include <glib.h>

/* The hosts of the web addresses in @text, and those to which the well-known ones among them redirect, sorted. */
GStrv skerry_package_sources_parse (const char *text, gsize length);
