#include "ui/profiles/skerry-image-status.h"

#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

void
skerry_show_image_status (GtkLabel *label, SkerryProfileImage *image)
{
  static const char *const badges[][2] = {
    [SKERRY_IMAGE_NONE] = { N_ ("Image Not Prepared"), NULL },
    [SKERRY_IMAGE_PREPARING] = { N_ ("Preparing Image"), "accent" },
    [SKERRY_IMAGE_READY] = { N_ ("Image Ready"), "success" },
    [SKERRY_IMAGE_FAILED] = { N_ ("Image Failed"), "error" },
  };
  SkerryImageState state = image != NULL ? skerry_profile_image_get_state (image) : SKERRY_IMAGE_NONE;

  skerry_show_badge (label, _ (badges[state][0]), badges[state][1]);
}
