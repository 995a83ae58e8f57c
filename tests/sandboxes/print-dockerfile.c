/* Prints the Dockerfile for a spec given as JSON. */
#include <stdio.h>

#include "base/skerry-json.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "sandboxes/spec/skerry-spec.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) object = skerry_json_parse_object (argc > 1 ? argv[1] : "{}", -1, &error);
  g_autoptr (SkerrySpec) spec = object != NULL ? skerry_spec_from_json (object, &error) : NULL;

  if (spec == NULL || !skerry_spec_check_field (spec, SKERRY_SPEC_TECHNOLOGIES, &error) ||
      !skerry_spec_check_field (spec, SKERRY_SPEC_PACKAGES, &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  g_autofree char *dockerfile = skerry_spec_dup_dockerfile (spec);

  fputs (dockerfile, stdout);
  return 0;
}
