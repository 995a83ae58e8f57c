/* Looks for an engine as Skerry does, with the preference given, and prints the outcome as JSON. */
#include <stdio.h>

#include "base/skerry-json.h"
#include "runtime/skerry-engine-search.h"

static JsonNode *
describe_limits (SkerryRuntime *runtime)
{
  SkerryRuntimeFeatures features = runtime != NULL ? skerry_runtime_get_info (runtime)->features : 0;

  return skerry_json_object (
      skerry_json_new ("memory", skerry_json_boolean ((features & SKERRY_RUNTIME_LIMITS_MEMORY) != 0), "cpus",
                       skerry_json_boolean ((features & SKERRY_RUNTIME_LIMITS_CPUS) != 0), "processes",
                       skerry_json_boolean ((features & SKERRY_RUNTIME_LIMITS_PROCESSES) != 0), NULL));
}

int
main (int argc, char **argv)
{
  g_autoptr (SkerryEngineSearch) found = skerry_engine_search_run (argc > 1 ? argv[1] : "", NULL);
  g_autoptr (GEnumClass) states = g_type_class_ref (SKERRY_TYPE_ENGINE_STATE);
  g_autoptr (JsonObject) outcome =
      skerry_json_new ("state", skerry_json_string (g_enum_get_value (states, found->state)->value_nick), "address",
                       skerry_json_string (found->address), "reason", skerry_json_string (found->reason), "detail",
                       skerry_json_string (found->detail), "limits", describe_limits (found->runtime), NULL);
  g_autofree char *text = skerry_json_print (outcome);

  puts (text);
  return 0;
}
