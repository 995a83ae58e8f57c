#include "config.h"

#include "runtime/docker/skerry-docker-images.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-config.h"
#include "runtime/docker/skerry-docker-resources.h"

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
follow (SkerryDocker *docker, const char *path, GBytes *context, const char *login, const char *stage,
        SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) layers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_object_unref);
  g_autoptr (GRegex) step = g_regex_new ("^step ([0-9]+)/([1-9][0-9]*)", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GRegex) colour = g_regex_new ("\033\\[[0-9;?]*[A-Za-z]|[\\x01-\\x08\\x0b-\\x1f\\x7f]", 0, 0, NULL);
  Report report = { progress, stage, layers, step, colour };

  skerry_progress_report (progress, stage, -1);

  g_autoptr (GInputStream) answer = context != NULL
                                        ? skerry_docker_open (docker, "POST", path, context, 0, cancellable, error)
                                        : skerry_docker_open_pull (docker, path, login, cancellable, error);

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

gboolean
skerry_docker_has_image (SkerryDocker *docker, const char *name, GCancellable *cancellable)
{
  return skerry_docker_do (docker, "GET", cancellable, NULL, "/images/%s/json", name);
}

JsonObject *
skerry_docker_dup_image_config (SkerryDocker *docker, const char *name, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/images/%s/json", name);
  g_autoptr (JsonNode) image = skerry_docker_call (docker, "GET", path, NULL, cancellable, error);
  JsonObject *config = skerry_json_get_object (skerry_json_as_object (image), "Config");

  if (image == NULL)
    return NULL;
  return config != NULL ? json_object_ref (config) : json_object_new ();
}

GStrv
skerry_docker_dup_image_environment (SkerryDocker *docker, const char *container, GError **error)
{
  g_autofree char *container_path = g_strdup_printf ("/containers/%s/json", container);
  g_autoptr (JsonNode) details = skerry_docker_call (docker, "GET", container_path, NULL, NULL, error);

  if (details == NULL)
    return NULL;

  /* By its ID, since the name may have passed to another image. */
  g_autofree char *image_path =
      g_strdup_printf ("/images/%s/json", skerry_json_get_string (skerry_json_as_object (details), "Image") ?: "-");
  g_autoptr (GError) cause = NULL;
  g_autoptr (JsonNode) image = skerry_docker_call (docker, "GET", image_path, NULL, NULL, &cause);

  if (image != NULL || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return skerry_json_dup_strv (skerry_json_get_object (skerry_json_as_object (image), "Config"), "Env");
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

gboolean
skerry_docker_pull_image (SkerryDocker *docker, const char *name, SkerryProgress *progress, GCancellable *cancellable,
                          GError **error)
{
  /* Without a tag the engine would pull every one. */
  gboolean tagged = strchr (strrchr (name, '/') ?: name, ':') != NULL;
  g_autofree char *escaped = g_uri_escape_string (name, NULL, FALSE);
  g_autofree char *path = g_strdup_printf ("/images/create?fromImage=%s%s", escaped, tagged ? "" : "&tag=latest");
  g_autofree char *stage = g_strdup_printf (_ ("Downloading %s"), name);
  g_autoptr (GError) refusal = NULL;

  /* Without the user's login first: most images need none, and one that has expired would fail even those. */
  if (follow (docker, path, NULL, NULL, stage, progress, cancellable, &refusal))
    return TRUE;

  gboolean may_need_login =
      !skerry_is_cancelled (refusal) && !g_error_matches (refusal, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE);
  g_autoptr (GError) cause = NULL;
  g_autofree char *login = may_need_login ? skerry_docker_config_dup_login (name, cancellable, &cause) : NULL;

  if (login != NULL)
    return follow (docker, path, NULL, login, stage, progress, cancellable, error);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (cause != NULL)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s\nYour login could not be read: %s"),
                        g_strchomp (refusal->message), cause->message);
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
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
append_proxy_parameters (GString *path, SkerryBuildFlags flags)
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
      gboolean is_local = value != NULL && settings[i][1] != NULL &&
                          g_regex_match_simple ("(^|[/@])(localhost|127\\.|\\[::1])", value, 0, 0);

      if (value == NULL || ((flags & SKERRY_BUILD_UNTRUSTED) && (is_local || strchr (value, '@') != NULL)))
        continue;
      json_object_set_string_member (arguments, settings[i][0], value);
      json_object_set_string_member (arguments, upper_case, value);
      on_loopback |= is_local;
    }

  g_autofree char *text = skerry_json_print (arguments);

  g_string_append (path, on_loopback ? "&networkmode=host&buildargs=" : "&buildargs=");
  g_string_append_uri_escaped (path, text, NULL, FALSE);
}

gboolean
skerry_docker_build_image (SkerryDocker *docker, const char *name, GBytes *context, SkerryBuildFlags flags,
                           SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) path = g_string_new (NULL);

  g_string_printf (path, "/build?rm=1&forcerm=1&layers=1&t=%s", name);
  if (flags & SKERRY_BUILD_OFFLINE)
    g_string_append (path, "&networkmode=none");
  /* This computer's proxy is of no use to another machine. */
  else if (skerry_docker_get_info (docker)->ssh == NULL)
    append_proxy_parameters (path, flags);
  if (!follow (docker, path->str, context, NULL, _ ("Building the image"), progress, cancellable, error))
    return FALSE;
  return skerry_docker_has_image (docker, name, NULL) ||
         skerry_fail (error, SKERRY_ERROR_FAILED, _ ("the engine ended the build early"));
}

gboolean
skerry_docker_remove_image (SkerryDocker *docker, const char *name, GError **error)
{
  /* The engine would take the name from an image that is in use, if it has another one. */
  g_autoptr (JsonArray) users = skerry_docker_list (docker, "containers", "ancestor", name, NULL, error);

  if (users == NULL)
    return FALSE;
  if (json_array_get_length (users) > 0)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, "The image is in use.");
  return skerry_docker_remove (docker, "images", name, "", error);
}
