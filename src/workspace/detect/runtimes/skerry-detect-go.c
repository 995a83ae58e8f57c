#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-native-modules.h"

gboolean
skerry_detect_go (SkerryDetection *detection)
{
  gboolean is_workspace = skerry_detection_has (detection, "go.work");
  const char *name = is_workspace ? "go.work" : "go.mod";
  const char *text = skerry_detection_read_text (detection, name);
  g_autofree char *minimum = skerry_dup_match ("^\\h*go\\h+(\\d[\\d.]*)", text);
  g_autofree char *toolchain = skerry_dup_match ("^\\h*toolchain\\h+go(\\d[\\d.]*)", text);

  /* The minimum comes first, since Go ignores a toolchain that is older. */
  skerry_detection_request_minimum (detection, "go", SKERRY_REQUEST_MANIFEST, minimum, name);
  skerry_detection_request (detection, "go", SKERRY_REQUEST_MANIFEST, toolchain, SKERRY_RANGE_NPM, name);
  skerry_detect_native_modules (detection, "go", text);

  if (!skerry_detection_has (detection, "vendor/modules.txt"))
    skerry_detection_add_setup (detection, "go mod download");
  /* In a workspace, ./... matches only within one module. */
  if (is_workspace)
    skerry_detection_add_check (detection, "go list -m -f '{{.Dir}}/...' | xargs -d '\\n' go test");
  else
    skerry_detection_add_check (detection, "go test ./...");
  return TRUE;
}
