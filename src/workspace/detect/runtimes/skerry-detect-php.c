#include "base/skerry-json.h"
#include "workspace/detect/runtimes/skerry-detectors.h"

#define MANIFEST "composer.json"

gboolean
skerry_detect_php (SkerryDetection *detection)
{
  JsonObject *manifest = skerry_detection_read_object (detection, MANIFEST);
  JsonObject *for_tests = skerry_json_get_object (manifest, "require-dev");
  JsonObject *platform = skerry_json_get_object (skerry_json_get_object (manifest, "config"), "platform");

  skerry_detection_request (detection, "php", SKERRY_REQUEST_MANIFEST,
                            skerry_json_get_string (skerry_json_get_object (manifest, "require"), "php"),
                            SKERRY_RANGE_COMPOSER, MANIFEST);
  skerry_detection_request_minimum (detection, "php", SKERRY_REQUEST_MANIFEST, skerry_json_get_string (platform, "php"),
                                    MANIFEST);

  skerry_detection_add_setup (detection, "composer install --no-interaction");
  if (skerry_json_get (skerry_json_get_object (manifest, "scripts"), "test") != NULL)
    skerry_detection_add_check (detection, "composer test");
  else if (skerry_json_get (for_tests, "pestphp/pest") != NULL)
    skerry_detection_add_check (detection, "vendor/bin/pest");
  else if (skerry_json_get (for_tests, "phpunit/phpunit") != NULL)
    skerry_detection_add_check (detection, "vendor/bin/phpunit%s",
                                skerry_detection_find (detection, "phpunit*.xml*") != NULL ? "" : " tests");
  return TRUE;
}
