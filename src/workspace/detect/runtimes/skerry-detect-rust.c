#include "base/skerry-json.h"
#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-native-modules.h"
#include "workspace/detect/skerry-version-files.h"

#define MANIFEST "Cargo.toml"

static void
request_toolchain (SkerryDetection *detection)
{
  /* The older file, which rustup prefers, holds either TOML or only a channel. */
  const char *old = skerry_detection_read_text (detection, "rust-toolchain");
  g_autofree char *old_channel = skerry_dup_match ("^\\h*channel\\h*=\\h*[\"']([^\"']*)", old)
                                     ?: skerry_dup_match ("\\A\\s*([\\w.-]+)\\s*\\z", old);
  JsonObject *file = skerry_detection_read_object (detection, "rust-toolchain.toml");

  skerry_request_pinned_version (detection, "rust", SKERRY_REQUEST_OWN_FILE, old_channel, "rust-toolchain");
  skerry_request_pinned_version (detection, "rust", SKERRY_REQUEST_OWN_FILE,
                                 skerry_json_get_string (skerry_json_get_object (file, "toolchain"), "channel"),
                                 "rust-toolchain.toml");
}

gboolean
skerry_detect_rust (SkerryDetection *detection)
{
  JsonObject *manifest = skerry_detection_read_object (detection, MANIFEST);
  JsonObject *workspace = skerry_json_get_object (manifest, "workspace");
  JsonObject *packages[] = { skerry_json_get_object (manifest, "package"),
                             skerry_json_get_object (workspace, "package") };
  const char *locked = skerry_detection_has (detection, "Cargo.lock") ? " --locked" : "";
  /* A workspace names its default members when the others do not build everywhere. */
  gboolean tests_all = workspace != NULL && skerry_json_get (workspace, "default-members") == NULL;

  request_toolchain (detection);
  for (gsize i = 0; i < G_N_ELEMENTS (packages); i++)
    skerry_detection_request_minimum (detection, "rust", SKERRY_REQUEST_MANIFEST,
                                      skerry_json_get_string (packages[i], "rust-version"), MANIFEST);
  skerry_detect_native_modules (detection, "rust", skerry_detection_read_lockfile (detection, "Cargo.lock"));

  skerry_detection_add_setup (detection, "cargo fetch%s", locked);
  skerry_detection_add_check (detection, "cargo test%s%s", locked, tests_all ? " --workspace" : "");
  return TRUE;
}
