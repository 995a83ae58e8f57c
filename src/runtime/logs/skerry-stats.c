#include "runtime/logs/skerry-stats.h"

#include "base/skerry-json.h"

static guint64
get_count (JsonObject *object, const char *member)
{
  return MAX (skerry_json_get_int (object, member, 0), 0);
}

void
skerry_stats_parse (JsonObject *reply, SkerryStats *stats)
{
  JsonObject *cpu = skerry_json_get_object (skerry_json_get_object (reply, "cpu_stats"), "cpu_usage");
  JsonObject *memory = skerry_json_get_object (reply, "memory_stats");
  JsonObject *details = skerry_json_get_object (memory, "stats");
  guint64 usage = get_count (memory, "usage");
  /* The names in cgroup v1 and v2; `docker stats` subtracts the same. */
  guint64 cache = MAX (get_count (details, "total_inactive_file"), get_count (details, "inactive_file"));

  *stats = (SkerryStats){
    .taken = g_get_monotonic_time (),
    .cpu_time = get_count (cpu, "total_usage"),
    .memory = cache < usage ? usage - cache : usage,
    .memory_limit = get_count (memory, "limit"),
  };
}

double
skerry_stats_get_cores (const SkerryStats *earlier, const SkerryStats *later)
{
  if (later->taken <= earlier->taken || later->cpu_time < earlier->cpu_time)
    return 0;
  return (double) (later->cpu_time - earlier->cpu_time) / 1000 / (double) (later->taken - earlier->taken);
}

void
skerry_stats_sample_async (SkerryDocker *docker, const char *container, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/stats?stream=0&one-shot=1", container);

  skerry_docker_call_async (docker, "GET", path, NULL, cancellable, callback, user_data);
}

gboolean
skerry_stats_sample_finish (SkerryDocker *docker, GAsyncResult *result, SkerryStats *stats, GError **error)
{
  g_autoptr (JsonNode) reply = skerry_docker_call_finish (docker, result, error);

  if (reply != NULL)
    skerry_stats_parse (skerry_json_as_object (reply), stats);
  return reply != NULL;
}
