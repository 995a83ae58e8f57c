#include "config.h"

#include "service/api/routes/skerry-api-run.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

#define CANCEL_WAIT_SECONDS 10
#define MAX_WAIT_SECONDS (24 * 60 * 60)

/* A request that waits for a job's end. It lives as long as the request. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryJob *job;
  guint64 offset;
  guint max_output;
  guint timeout;
  gboolean waiting;
  gboolean reading;
  JsonObject *reply; /* The job as it was when the last reading began. */
  gboolean has_news;
} Watch;

static JsonNode *
describe_time (gint64 microseconds)
{
  g_autoptr (GDateTime) second = g_date_time_new_from_unix_utc (microseconds / G_USEC_PER_SEC);
  g_autofree char *text = microseconds > 0 && second != NULL ? g_date_time_format_iso8601 (second) : NULL;

  return text != NULL ? skerry_json_string (text) : json_node_new (JSON_NODE_NULL);
}

JsonObject *
skerry_api_describe_job (SkerryJob *job)
{
  JsonObject *object = json_object_new ();
  int exit_status = skerry_job_get_exit_status (job);

  json_object_set_string_member (object, "id", skerry_job_get_id (job));
  json_object_set_string_member (object, "status", skerry_job_status_to_string (skerry_job_get_status (job)));
  json_object_set_string_member (object, "title", skerry_job_get_title (job));
  json_object_set_string_member (object, "command", skerry_job_get_command (job));
  json_object_set_string_member (object, "profile", skerry_job_get_profile (job));
  json_object_set_string_member (object, "project", skerry_job_get_project (job));
  json_object_set_member (object, "startedAt", describe_time (skerry_job_get_started (job)));
  json_object_set_member (object, "endedAt", describe_time (skerry_job_get_ended (job)));
  json_object_set_member (object, "exitCode",
                          exit_status >= 0 ? skerry_json_int (exit_status) : json_node_new (JSON_NODE_NULL));
  skerry_turn_report_write_json (skerry_job_get_changes (job), object);
  return object;
}

static GListModel *
choose_list (SkerryApiRequest *request)
{
  SkerryJobList *jobs = skerry_service_get_jobs (request->service);
  const char *status = NULL;

  if (!skerry_api_request_read_string (request, "status", &status))
    return NULL;
  if (status == NULL)
    return G_LIST_MODEL (jobs);
  if (g_str_equal (status, "running"))
    return skerry_job_list_get_running (jobs);
  if (g_str_equal (status, "finished"))
    return skerry_job_list_get_finished (jobs);
  skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“status” must be “running” or “finished”"));
  return NULL;
}

void
skerry_api_list_jobs (SkerryApiRequest *request)
{
  GListModel *list = choose_list (request);
  const char *profile = NULL;
  const char *project = NULL;
  guint page = 0;
  guint total = 0;

  if (list == NULL || !skerry_api_request_read_string (request, "profile", &profile) ||
      !skerry_api_request_read_string (request, "project", &project) ||
      !skerry_api_request_read_count (request, "page", G_MAXINT, &page))
    return;

  JsonArray *jobs = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (list); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (list, i);

      if ((profile != NULL && !g_str_equal (profile, skerry_job_get_profile (job))) ||
          (project != NULL && !g_str_equal (project, skerry_job_get_project (job))))
        continue;
      if (page == 0 || total / SKERRY_JOBS_PAGE_SIZE == page - 1)
        json_array_add_object_element (jobs, skerry_api_describe_job (job));
      total++;
    }

  guint n_pages = (total + SKERRY_JOBS_PAGE_SIZE - 1) / SKERRY_JOBS_PAGE_SIZE;

  skerry_api_request_reply (
      request, SKERRY_API_OK,
      skerry_json_object (skerry_json_new ("jobs", skerry_json_array (jobs), "total", skerry_json_int (total), "page",
                                           skerry_json_int (page), "pages", skerry_json_int (n_pages), NULL)));
}

static void
watch_free (Watch *watch)
{
  g_clear_handle_id (&watch->timeout, g_source_remove);
  g_object_unref (watch->job);
  g_clear_pointer (&watch->reply, json_object_unref);
  g_free (watch);
}

static void update (SkerryApiRequest *request);

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  Watch *watch = g_object_get_data (G_OBJECT (request), "watch");
  g_autoptr (GError) error = NULL;
  guint64 start;
  g_autofree char *text = skerry_job_read_finish (watch->job, result, &start, &watch->offset, &error);

  if (text == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  const char *kept = text + MAX (strlen (text), watch->max_output) - watch->max_output;

  if (kept > text)
    {
      kept = g_utf8_find_next_char (kept - 1, NULL);
      start = MIN (start + (kept - text), watch->offset);
    }

  JsonObject *body = watch->reply != NULL ? json_object_ref (watch->reply)
                                          : skerry_json_new ("type", skerry_json_string ("output"), NULL);

  json_object_set_string_member (body, watch->reply != NULL ? "output" : "text", kept);
  json_object_set_int_member (body, "outputStart", (gint64) start);
  json_object_set_int_member (body, "outputEnd", (gint64) watch->offset);
  if (watch->reply != NULL)
    skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (body));
  else
    skerry_api_request_emit (request, body);

  watch->reading = FALSE;
  if (watch->has_news)
    update (request);
}

static void
update (SkerryApiRequest *request)
{
  Watch *watch = g_object_get_data (G_OBJECT (request), "watch");
  gboolean is_last = !watch->waiting || skerry_job_get_status (watch->job) != SKERRY_JOB_RUNNING;

  watch->has_news = watch->reading;
  if (watch->reading || skerry_api_request_is_answered (request) || (!is_last && !request->streams))
    return;

  watch->reading = TRUE;
  watch->reply = is_last ? skerry_api_describe_job (watch->job) : NULL;
  skerry_job_read_async (watch->job, watch->offset, request->cancellable, read_cb, g_object_ref (request));
}

static void
waited_cb (gpointer user_data)
{
  Watch *watch = user_data;

  watch->timeout = 0;
  watch->waiting = FALSE;
  update (watch->request);
}

static gboolean
read_offset (SkerryApiRequest *request, guint64 *offset)
{
  JsonNode *node = skerry_json_get (request->body, "offset");
  g_autofree char *printed = node != NULL && !json_node_is_null (node) ? json_to_string (node, FALSE) : NULL;

  if (printed == NULL ||
      g_ascii_string_to_unsigned (skerry_json_as_string (node) ?: printed, 10, 0, G_MAXINT64, offset, NULL))
    return TRUE;
  skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“offset” must be a whole number"));
  return FALSE;
}

/* Answers with the job and its output when it has ended, or after @seconds unless the request names others. */
static SkerryJob *
watch_job (SkerryApiRequest *request, guint seconds)
{
  const char *id = skerry_json_get_string (request->body, "job");
  SkerryJob *job = skerry_job_list_find (skerry_service_get_jobs (request->service), id);
  Watch given = { request, .max_output = SKERRY_JOB_MAX_OUTPUT };

  if (job == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no job “%s”"), id);
  if (job == NULL || !read_offset (request, &given.offset) ||
      !skerry_api_request_read_count (request, "maxOutput", G_MAXINT, &given.max_output) ||
      !skerry_api_request_read_count (request, "wait", MAX_WAIT_SECONDS, &seconds))
    return NULL;

  Watch *watch = g_memdup2 (&given, sizeof given);

  watch->job = g_object_ref (job);
  watch->waiting = seconds > 0 || request->streams;
  if (seconds > 0)
    watch->timeout = g_timeout_add_once (seconds * 1000, waited_cb, watch);
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
  skerry_api_request_end_with_client (request);
  g_object_set_data_full (G_OBJECT (request), "watch", watch, (GDestroyNotify) watch_free);
  g_signal_connect_object (job, "output", G_CALLBACK (update), request, G_CONNECT_SWAPPED);
  update (request);
  return job;
}

void
skerry_api_show_job (SkerryApiRequest *request)
{
  watch_job (request, 0);
}

void
skerry_api_cancel_job (SkerryApiRequest *request)
{
  SkerryJob *job = watch_job (request, CANCEL_WAIT_SECONDS);

  skerry_api_request_set_stake (request, SKERRY_API_STAKE_ANSWER);
  if (job != NULL)
    skerry_job_cancel (job);
}

void
skerry_api_purge_jobs (SkerryApiRequest *request)
{
  guint count = skerry_job_list_purge (skerry_service_get_jobs (request->service));

  skerry_api_request_reply (request, SKERRY_API_OK,
                            skerry_json_object (skerry_json_new ("purged", skerry_json_int (count), NULL)));
}
