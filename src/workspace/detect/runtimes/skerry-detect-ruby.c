#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-native-modules.h"

/* @pattern finds a list of Ruby's strings, such as `">= 3.1", "< 4"`. */
static void
request_version (SkerryDetection *detection, const char *name, const char *pattern)
{
  g_autofree char *list = skerry_dup_match (pattern, skerry_detection_read_text (detection, name));

  if (list != NULL)
    skerry_detection_request (detection, "ruby", SKERRY_REQUEST_MANIFEST, g_strstrip (g_strdelimit (list, "\"'", ' ')),
                              SKERRY_RANGE_PYTHON, name);
}

#define STRINGS "((?:[\"'][^\"'#\\n]+[\"'],?\\h*){1,4})"

gboolean
skerry_detect_ruby (SkerryDetection *detection)
{
  const char *gemspec = skerry_detection_find (detection, "*.gemspec");
  gboolean is_locked = skerry_detection_has (detection, "Gemfile.lock");
  const char *gems = skerry_detection_read_text (detection, is_locked ? "Gemfile.lock" : "Gemfile");

  request_version (detection, "Gemfile", "^\\h*ruby[\\h(]+" STRINGS);
  if (gemspec != NULL)
    request_version (detection, gemspec, "^\\h*\\w+\\.required_ruby_version\\h*=[^\"'\\n]*" STRINGS);
  if (!skerry_detection_has (detection, "Gemfile"))
    return FALSE;

  skerry_detect_native_modules (detection, "ruby", gems);
  skerry_detection_add_setup (detection, "%sbundle install", is_locked ? "BUNDLE_FROZEN=true " : "");
  if (skerry_detection_find (detection, ".rspec spec") != NULL)
    skerry_detection_add_check (detection, "bundle exec rspec");
  else if (skerry_detection_has (detection, "bin/rails"))
    skerry_detection_add_check (detection, "bundle exec rails test");
  else if (skerry_detection_has (detection, "Rakefile") && skerry_detection_has (detection, "test"))
    skerry_detection_add_check (detection, "bundle exec rake test");
  return TRUE;
}
