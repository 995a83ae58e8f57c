/* Looks for an engine as Skerry does, with the preference given, and prints the outcome as JSON. */
#include <stdio.h>

#include "base/skerry-json.h"
#include "runtime/skerry-engine-search.h"

int
main (int argc, char **argv)
{
  g_autoptr (SkerryEngineSearch) found = skerry_engine_search_run (argc > 1 ? argv[1] : "", NULL);
  g_autoptr (GEnumClass) states = g_type_class_ref (SKERRY_TYPE_ENGINE_STATE);
  g_autoptr (JsonObject) outcome =
      skerry_json_new ("state", skerry_json_string (g_enum_get_value (states, found->state)->value_nick), "address",
                       skerry_json_string (found->address), "reason", skerry_json_string (found->reason), NULL);
  g_autofree char *text = skerry_json_print (outcome);

  puts (text);
  return 0;
}
