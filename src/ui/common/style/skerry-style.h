#pragma once

#include <glib.h>

/* For secondary text that a widget draws itself. It is the opacity of .dim-label in dimming.css. */
#define SKERRY_DIM_OPACITY 0.76F

/* Loads every feature's style sheet, and under those Skerry's changes to libadwaita's, which give all text a contrast
 * of 4.5:1. They follow the dark style, high contrast and the accent colour. Call it once, after adw_init(). */
void skerry_style_install (void);
