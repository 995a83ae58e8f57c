#pragma once

#include <adwaita.h>

/* The desktop's accent colour, as a background. Before libadwaita 1.6 it is always blue. */
void skerry_theme_get_accent (GdkRGBA *color);
/* Adds to @css what replaces one of libadwaita's named colours, such as "accent_color". */
void skerry_theme_append_color (GString *css, const char *name, const GdkRGBA *color);
void skerry_theme_load (GtkCssProvider *provider, const char *css);
