#include "config.h"

#include "sandboxes/skerry-image.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/skerry-tar.h"

typedef struct
{
  SkerryProgress *progress;
  const char *stage;
  GHashTable *layers; /* ID → its latest progressDetail */
  GRegex *step;
  GRegex *colour;
} Report;

static void
report_layer (Report *report, JsonObject *line)
{
  const char *id = skerry_json_get_string (line, "id");
  const char *status = skerry_json_get_string (line, "status");
  JsonObject *detail = skerry_json_get_object (line, "progressDetail");
  double current = 0, total = 0;
  GHashTableIter iter;
  gpointer layer;

  if (skerry_json_get_int (detail, "total", 0) <= 0)
    {
      g_autofree char *text = g_strconcat (id ?: "", id ? ": " : "", status, "\n", NULL);

      skerry_progress_log (report->progress, text);
      return;
    }
  if (id != NULL && g_str_equal (status, "Downloading"))
    g_hash_table_insert (report->layers, g_strdup (id), json_object_ref (detail));

  for (g_hash_table_iter_init (&iter, report->layers); g_hash_table_iter_next (&iter, NULL, &layer);)
    {
      current += skerry_json_get_double (layer, "current", 0);
      total += skerry_json_get_double (layer, "total", 0);
    }
  skerry_progress_report (report->progress, report->stage, total > 0 ? CLAMP (current / total, 0, 1) : -1);
}

static void
report_output (Report *report, const char *output)
{
  g_autofree char *plain = g_regex_replace_literal (report->colour, output, -1, 0, "", 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  skerry_progress_log (report->progress, plain);
  if (g_regex_match (report->step, plain, 0, &match))
    {
      g_autofree char *step = g_match_info_fetch (match, 1);
      g_autofree char *steps = g_match_info_fetch (match, 2);
      double done = (g_ascii_strtod (step, NULL) - 1) / g_ascii_strtod (steps, NULL);

      skerry_progress_report (report->progress, report->stage, CLAMP (done, 0, 1));
    }
}

/* Pulls and builds both answer with lines of JSON, and tell of failure there. */
static gboolean
follow (SkerryDocker *docker, const char *path, GBytes *context, const char *stage, SkerryProgress *progress,
        GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) layers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_object_unref);
  g_autoptr (GRegex) step = g_regex_new ("^step ([0-9]+)/([1-9][0-9]*)", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GRegex) colour = g_regex_new ("\033\\[[0-9;?]*[A-Za-z]|[\\x01-\\x08\\x0b-\\x1f\\x7f]", 0, 0, NULL);
  Report report = { progress, stage, layers, step, colour };

  skerry_progress_report (progress, stage, -1);

  g_autoptr (GInputStream) answer = skerry_docker_open (docker, "POST", path, context, cancellable, error);

  if (answer == NULL)
    return FALSE;

  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (answer);
  GError *cause = NULL;
  char *text;

  while (cause == NULL && (text = g_data_input_stream_read_line (lines, NULL, cancellable, &cause)) != NULL)
    {
      g_autoptr (JsonObject) line = skerry_json_parse_object (text, -1, NULL);
      const char *failure = skerry_json_get_string (skerry_json_get_object (line, "errorDetail"), "message")
                                ?: skerry_json_get_string (line, "error");

      if (failure != NULL)
        skerry_fail (&cause, SKERRY_ERROR_FAILED, "%s", failure);
      else if (skerry_json_get_string (line, "stream") != NULL)
        report_output (&report, skerry_json_get_string (line, "stream"));
      else if (skerry_json_get_string (line, "status") != NULL)
        report_layer (&report, line);
      g_free (text);
    }
  if (cause == NULL)
    return TRUE;

  /* An ordinary close would read the answer to its end, and so wait for the build. */
  g_input_stream_close (answer, cancellable, NULL);
  g_propagate_error (error, cause);
  return FALSE;
}

static gboolean
exists (SkerryDocker *docker, const char *name)
{
  return skerry_docker_do (docker, "GET", NULL, NULL, "/images/%s/json", name);
}

static gboolean
explain (GError *cause, const char *what_failed, GError **error)
{
  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    g_propagate_error (error, g_error_copy (cause));
  else
    skerry_fail (error, SKERRY_ERROR_FAILED, "%s: %s", what_failed, g_strchomp (cause->message));
  return FALSE;
}

gboolean
skerry_image_pull (SkerryDocker *docker, const char *name, SkerryProgress *progress, GCancellable *cancellable,
                   GError **error)
{
  if (exists (docker, name))
    return TRUE;

  /* Without a tag the engine would pull every one. */
  gboolean tagged = strchr (strrchr (name, '/') ?: name, ':') != NULL;
  g_autofree char *escaped = g_uri_escape_string (name, NULL, FALSE);
  g_autofree char *path = g_strdup_printf ("/images/create?fromImage=%s%s", escaped, tagged ? "" : "&tag=latest");
  g_autofree char *stage = g_strdup_printf (_ ("Downloading %s"), name);
  g_autofree char *what_failed = g_strdup_printf (_ ("Could not download the image %s"), name);
  g_autoptr (GError) cause = NULL;

  return follow (docker, path, NULL, stage, progress, cancellable, &cause) || explain (cause, what_failed, error);
}

static char *
dup_proxy_setting (const char *variable, const char *sample_uri)
{
  g_autofree char *upper_case = g_ascii_strup (variable, -1);
  const char *value = g_getenv (variable) ?: g_getenv (upper_case);

  if (value != NULL || sample_uri == NULL)
    return g_strdup (value);

  g_auto (GStrv) proxies = g_proxy_resolver_lookup (g_proxy_resolver_get_default (), sample_uri, NULL, NULL);

  return proxies != NULL && g_str_has_prefix (proxies[0], "http") ? g_strdup (proxies[0]) : NULL;
}

/* The engines keep these arguments out of the image and its history. */
static void
append_proxy_parameters (GString *path)
{
  const char *settings[][2] = {
    { "http_proxy", "http://example.org" },
    { "https_proxy", "https://example.org" },
    { "no_proxy", NULL },
  };
  g_autoptr (JsonObject) arguments = json_object_new ();
  gboolean on_loopback = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      g_autofree char *value = dup_proxy_setting (settings[i][0], settings[i][1]);
      g_autofree char *upper_case = g_ascii_strup (settings[i][0], -1);

      if (value == NULL)
        continue;
      json_object_set_string_member (arguments, settings[i][0], value);
      json_object_set_string_member (arguments, upper_case, value);
      on_loopback |= settings[i][1] && g_regex_match_simple ("(^|[/@])(localhost|127\\.|\\[::1])", value, 0, 0);
    }

  g_autofree char *text = skerry_json_print (arguments);

  g_string_append (path, on_loopback ? "&networkmode=host&buildargs=" : "&buildargs=");
  g_string_append_uri_escaped (path, text, NULL, FALSE);
}

gboolean
skerry_image_build (SkerryDocker *docker, const char *name, const char *base, const char *dockerfile,
                    SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  if (exists (docker, name))
    return TRUE;
  if (!skerry_image_pull (docker, base, progress, cancellable, error))
    return FALSE;

  g_autoptr (GBytes) content = g_bytes_new (dockerfile, strlen (dockerfile));
  g_autoptr (GBytes) context = skerry_tar_new (&(SkerryTarEntry){ "Dockerfile", S_IFREG | 0644, content }, 1);
  g_autoptr (GString) path = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;

  g_string_printf (path, "/build?rm=1&forcerm=1&layers=1&t=%s", name);
  /* Another machine has its own way out. */
  if (!skerry_docker_get_info (docker)->remote)
    append_proxy_parameters (path);
  if (follow (docker, path->str, context, _ ("Building the image"), progress, cancellable, &cause) &&
      (exists (docker, name) || skerry_fail (&cause, SKERRY_ERROR_FAILED, _ ("the engine ended the build early"))))
    return TRUE;
  return explain (cause, _ ("Could not build the image"), error);
}

void
skerry_image_remove (SkerryDocker *docker, const char *name)
{
  g_autofree char *filter = skerry_docker_filter ("ancestor", name);
  g_autofree char *path = g_strconcat ("/containers/json?all=1&limit=1&filters=", filter, NULL);
  g_autoptr (JsonNode) users = skerry_docker_call (docker, "GET", path, NULL, NULL, NULL);

  if (users != NULL && skerry_json_length (skerry_json_as_array (users)) == 0)
    skerry_docker_do (docker, "DELETE", NULL, NULL, "/images/%s", name);
}
