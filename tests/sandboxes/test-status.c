#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-groups.h"
#include "sandboxes/skerry-sandbox-state.h"

/* No engine can be made to report the last three on demand, so its answer is written here. */
static void
test_every_state (void)
{
  const char *cases[][2] = {
    { "created", "Created" }, { "configured", "Created" },    { "running", "Running" },   { "exited", "Stopped" },
    { "paused", "Paused" },   { "restarting", "Restarting" }, { "removing", "Removing" }, { "dead", "Dead" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text =
          g_strdup_printf ("[{\"Id\": \"c\", \"State\": \"%s\", \"Labels\": {\"sandobox.id\": \"box\"}}]", cases[i][0]);
      g_autoptr (JsonNode) answer = skerry_json_parse (text, -1, NULL);
      g_autoptr (GHashTable) groups = skerry_group_table_new ();

      skerry_docker_parse_containers (skerry_json_as_array (answer), SKERRY_GROUP_AGENT, groups);

      const SkerryContainer *container = skerry_group_find (g_hash_table_lookup (groups, "box"), NULL, NULL);

      g_assert_cmpstr (skerry_status_get_label (container->status, SKERRY_OPERATION_NONE), ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/status/every-state", test_every_state);
  return g_test_run ();
}
