#include "runtime/docker/skerry-docker-monitor.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/docker/skerry-labels.h"
#include "runtime/docker/skerry-log-parser.h"

#define LOG_READ_SIZE (64 * 1024)

typedef struct
{
  SkerryRuntimeEventFunc func;
  gpointer user_data;
} Watch;

static guint64
get_count (JsonObject *object, const char *member)
{
  return MAX (skerry_json_get_int (object, member, 0), 0);
}

void
skerry_docker_parse_stats (JsonObject *reply, SkerryStats *stats)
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

gboolean
skerry_docker_sample (SkerryDocker *docker, const char *container, SkerryStats *stats, GCancellable *cancellable,
                      GError **error)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/stats?stream=0&one-shot=1", container);
  g_autoptr (JsonNode) reply = skerry_docker_call (docker, "GET", path, NULL, cancellable, error);

  if (reply != NULL)
    skerry_docker_parse_stats (skerry_json_as_object (reply), stats);
  return reply != NULL;
}

static gboolean
read_log_stream (GInputStream *stream, gboolean framed, SkerryLogSinkFunc sink, gpointer user_data,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryLogParser) parser = skerry_log_parser_new (framed);
  g_autofree guint8 *buffer = g_malloc (LOG_READ_SIZE);
  gssize length;

  sink (g_ptr_array_new_with_free_func (skerry_log_line_unref), FALSE, user_data);
  do
    {
      GPtrArray *lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);

      length = g_input_stream_read (stream, buffer, LOG_READ_SIZE, cancellable, error);
      if (length > 0)
        skerry_log_parser_feed (parser, buffer, length, lines);
      else
        skerry_log_parser_finish (parser, lines);
      sink (lines, length <= 0, user_data);
    }
  while (length > 0);
  return length == 0;
}

gboolean
skerry_docker_read_log (SkerryDocker *docker, const char *container, guint tail, gboolean follow,
                        SkerryLogSinkFunc sink, gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autofree char *inspect_path = g_strdup_printf ("/containers/%s/json", container);
  g_autoptr (JsonNode) details = skerry_docker_call (docker, "GET", inspect_path, NULL, cancellable, error);

  if (details == NULL)
    return FALSE;

  JsonObject *config = skerry_json_get_object (skerry_json_as_object (details), "Config");
  g_autofree char *path =
      g_strdup_printf ("/containers/%s/logs?stdout=1&stderr=1&timestamps=1&follow=%d&tail=%u", container, follow, tail);
  g_autoptr (GInputStream) stream = skerry_docker_open (docker, "GET", path, NULL, 0, cancellable, error);

  if (stream == NULL)
    return FALSE;
  return read_log_stream (stream, !skerry_json_get_boolean (config, "Tty", FALSE), sink, user_data, cancellable, error);
}

static void
report_event (const Watch *watch, const char *line)
{
  /* Each exec makes events too, which say nothing of the container. */
  static const char *const changes[] = { "create",  "start",   "restart", "die", "died", "stop",    "pause",
                                         "unpause", "destroy", "remove",  "oom", "kill", "cleanup", NULL };
  g_autoptr (JsonObject) object = skerry_json_parse_object (line, -1, NULL);
  const char *action = skerry_json_get_string (object, "Action") ?: "";
  JsonObject *labels = skerry_json_get_object (skerry_json_get_object (object, "Actor"), "Attributes");
  SkerryRuntimeEvent event = {
    .kind = g_str_equal (action, "start") ? SKERRY_EVENT_STARTED
            : g_str_equal (action, "oom") ? SKERRY_EVENT_OUT_OF_MEMORY
                                          : SKERRY_EVENT_CHANGED,
    .group = skerry_json_get_string (labels, SKERRY_LABEL_GROUP) ?: "",
    .time = skerry_json_get_int (object, "timeNano", 0) / 1000,
  };

  if (g_strv_contains (changes, action))
    watch->func (&event, watch->user_data);
}

static void
event_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GDataInputStream *events = G_DATA_INPUT_STREAM (source);
  GError *error = NULL;
  g_autofree char *line = g_data_input_stream_read_line_finish (events, result, NULL, &error);

  if (error != NULL)
    g_task_return_error (task, error);
  else if (line == NULL || g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    g_task_return_boolean (task, TRUE);
  else
    {
      g_data_input_stream_read_line_async (events, G_PRIORITY_DEFAULT, g_task_get_cancellable (task), event_read_cb,
                                           g_object_ref (task));
      report_event (g_task_get_task_data (task), line);
    }
}

static void
events_opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (GInputStream) stream = skerry_docker_open_finish (SKERRY_DOCKER (source), result, &error);

  if (stream == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  g_autoptr (GDataInputStream) events = g_data_input_stream_new (stream);

  g_data_input_stream_read_line_async (events, G_PRIORITY_DEFAULT, g_task_get_cancellable (task), event_read_cb,
                                       g_object_ref (task));
}

void
skerry_docker_watch (SkerryDocker *docker, SkerryRuntimeEventFunc func, gpointer user_data, GTask *task)
{
  Watch watch = { func, user_data };
  g_autofree char *filter = skerry_docker_filter ("label", SKERRY_LABEL_MANAGER "=true");
  /* From just before Skerry connected, since listeners read the state before this stream has opened. */
  g_autofree char *path = g_strdup_printf ("/events?since=%" G_GINT64_FORMAT "&filters=%s",
                                           skerry_docker_get_connected_at (docker) - 1, filter);

  g_task_set_task_data (task, g_memdup2 (&watch, sizeof watch), g_free);
  skerry_docker_open_async (docker, path, g_task_get_cancellable (task), events_opened_cb, task);
}
