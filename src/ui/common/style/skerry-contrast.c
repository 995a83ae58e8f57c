#include "ui/common/style/skerry-contrast.h"

#include <math.h>

#define MIN_RATIO 4.5
/* Black and white have the same contrast with a colour of this luminance. */
#define MIDDLE_LUMINANCE 0.179

static double
to_linear (double channel)
{
  return channel <= 0.04045 ? channel / 12.92 : pow ((channel + 0.055) / 1.055, 2.4);
}

static double
get_luminance (const GdkRGBA *color)
{
  return 0.2126 * to_linear (color->red) + 0.7152 * to_linear (color->green) + 0.0722 * to_linear (color->blue);
}

static double
get_ratio (double first, double second)
{
  return (MAX (first, second) + 0.05) / (MIN (first, second) + 0.05);
}

void
skerry_contrast_raise (GdkRGBA *color, const GdkRGBA *opposite)
{
  double other = get_luminance (opposite);
  float *channels[] = { &color->red, &color->green, &color->blue };

  while (get_ratio (get_luminance (color), other) < MIN_RATIO)
    for (gsize i = 0; i < G_N_ELEMENTS (channels); i++)
      {
        float value = *channels[i];

        /* The power darkens the weak channels most, so the colour stays vivid instead of turning grey. */
        *channels[i] = other > MIDDLE_LUMINANCE ? 0.995F * powf (value, 1.01F) : value + 0.01F * (1 - value);
      }
}
