#include "config.h"

#include "commands/container/skerry-persistent-folder.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-helper.h"
#include "link/skerry-link.h"

#define EMPTYING_SECONDS (30 * 60)

gboolean
skerry_persistent_folder_empty (SkerryRuntime *runtime, const char *volume, GError **error)
{
  g_autofree char *image = NULL;

  if (!skerry_runtime_remove_volume (runtime, volume, &image, error))
    return FALSE;
  if (image == NULL)
    return TRUE;

  /* The relay does the work, so any image will do, and that of a container with the volume is sure to be there. */
  SkerryHelper helper = {
    .image = image,
    .argv = (const char *[]){ SKERRY_RELAY_PATH, "empty", SKERRY_HELPER_VOLUME_PATH, NULL },
    .seconds = EMPTYING_SECONDS,
    .volume = volume,
  };
  g_autoptr (GError) cause = NULL;

  if (skerry_helper_run (&helper, runtime, NULL, &cause))
    return TRUE;

  g_debug ("Could not empty the volume %s: %s", volume, cause->message);
  if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_FAILED))
    return skerry_fail (
        error, SKERRY_ERROR_FAILED,
        _ ("Some files of the persistent folder could not be deleted. A sandbox may be writing there."));
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
