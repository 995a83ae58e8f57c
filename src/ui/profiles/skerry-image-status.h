#pragma once

#include "commands/skerry-profile-image.h"

#include <gtk/gtk.h>

/* Makes @label a badge with the state of @image, which is NULL for a profile that is not saved yet. */
void skerry_show_image_status (GtkLabel *label, SkerryProfileImage *image);
