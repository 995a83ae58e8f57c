#include "workspace/detect/runtimes/skerry-detectors.h"

#define MANIFEST "build.zig.zon"

gboolean
skerry_detect_zig (SkerryDetection *detection)
{
  const char *manifest = skerry_detection_read_text (detection, MANIFEST);
  g_autofree char *minimum = skerry_dup_match ("^[^/\\n]*\\.minimum_zig_version\\s*=\\s*\"([^\"]+)", manifest);
  g_autofree char *download = skerry_dup_match ("^[^/\\n]*\\.(url)\\s*=", manifest);
  /* Each series of Zig breaks code that was written for the one before. */
  g_autofree char *range = minimum != NULL ? g_strconcat ("~", minimum, NULL) : NULL;

  skerry_detection_request (detection, "zig", SKERRY_REQUEST_MANIFEST, range, SKERRY_RANGE_NPM, MANIFEST);
  if (download != NULL)
    skerry_detection_add_setup (detection, "zig build --fetch");
  if (strstr (skerry_detection_read_text (detection, "build.zig"), "\"test\"") != NULL)
    skerry_detection_add_check (detection, "zig build test");
  return TRUE;
}
