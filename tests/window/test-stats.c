#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-monitor.h"

static SkerryStats
parse (const char *text)
{
  g_autoptr (JsonObject) reply = skerry_json_parse_object (text, -1, NULL);
  SkerryStats stats;

  g_assert_nonnull (reply);
  skerry_docker_parse_stats (reply, &stats);
  return stats;
}

static void
test_memory_leaves_out_the_cache (void)
{
  g_assert_cmpuint (parse ("{\"memory_stats\":{\"usage\":900,\"stats\":{\"total_inactive_file\":200}}}").memory, ==,
                    700);
  g_assert_cmpuint (parse ("{\"memory_stats\":{\"usage\":900,\"stats\":{\"inactive_file\":300}}}").memory, ==, 600);
  g_assert_cmpuint (parse ("{\"memory_stats\":{\"usage\":100,\"stats\":{\"inactive_file\":300}}}").memory, ==, 100);
  g_assert_cmpuint (parse ("{}").memory, ==, 0);
}

static void
test_cores (void)
{
  SkerryStats earlier = parse ("{\"cpu_stats\":{\"cpu_usage\":{\"total_usage\":1000000000}}}");
  SkerryStats later = parse ("{\"cpu_stats\":{\"cpu_usage\":{\"total_usage\":4000000000}}}");

  later.taken = earlier.taken + 2 * G_USEC_PER_SEC;
  g_assert_cmpfloat (skerry_stats_get_cores (&earlier, &later), ==, 1.5);
  /* A restart sets the counter back. */
  later.cpu_time = 5;
  g_assert_cmpfloat (skerry_stats_get_cores (&earlier, &later), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stats/memory-leaves-out-the-cache", test_memory_leaves_out_the_cache);
  g_test_add_func ("/stats/cores", test_cores);
  return g_test_run ();
}
