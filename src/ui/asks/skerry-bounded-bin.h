#pragma once

#include <adwaita.h>

/* Holds a scrolled window with a viewport, and is as tall as what that shows, up to a bound. Folded, it leaves half of
 * the window's height to the nearest widget that expands vertically. Unfolded, it may take half of that height itself.
 * It always shows all of three lines or fewer, and two lines of more.
 *
 * Property "overflows", read-only: not all of the content is in view. It is also notified once folding or
 * unfolding has been laid out. */
#define SKERRY_TYPE_BOUNDED_BIN (skerry_bounded_bin_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBoundedBin, skerry_bounded_bin, SKERRY, BOUNDED_BIN, AdwBin)

gboolean skerry_bounded_bin_get_overflows (SkerryBoundedBin *self);
gboolean skerry_bounded_bin_get_unfolded (SkerryBoundedBin *self);
void skerry_bounded_bin_set_unfolded (SkerryBoundedBin *self, gboolean unfolded);
