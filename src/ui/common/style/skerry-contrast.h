#pragma once

#include <gdk/gdk.h>

/* Darkens or lightens @color, away from @opposite and no more than it must, until the two have WCAG's contrast of
 * 4.5:1. It keeps its hue. Both are opaque. */
void skerry_contrast_raise (GdkRGBA *color, const GdkRGBA *opposite);
