#include "config.h"

#include "container/skerry-sidecar-wait.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-image-info.h"
#include "environment/services/skerry-sidecars.h"
#include "link/skerry-link.h"

#define READY_SECONDS 180
#define READY_PAUSE (150 * G_TIME_SPAN_MILLISECOND)
/* For one try of a command. */
#define COMMAND_SECONDS 30
/* A program that cannot start at all has ended by then. */
#define SETTLING_TIME G_TIME_SPAN_SECOND

#define SEARCHED_LINES 40
#define QUOTED_LINES 3
#define QUOTED_LINE_LENGTH 400

typedef struct
{
  SkerryRuntime *runtime;
  const SkerrySidecar *service;
  const SkerryContainer *sidecar;
  GCancellable *cancellable;
  gint64 deadline;
} Wait;

static void
collect_lines (GPtrArray *lines, gboolean is_last, gpointer all)
{
  g_autoptr (GPtrArray) taken = lines;

  for (guint i = 0; i < taken->len; i++)
    if (((SkerryLogLine *) taken->pdata[i])->length > 0)
      g_ptr_array_add (all, skerry_log_line_ref (taken->pdata[i]));
}

static gboolean
tells_of_failure (const SkerryLogLine *line)
{
  return g_regex_match_simple ("error|fatal|panic|denied|not permitted|in use|cannot|can't|failed|\"s\":\"[EF]\"",
                               line->message, G_REGEX_CASELESS, 0);
}

/* Blocks. The last lines that tell of a failure, or else the last of all. A failed Create leaves no log to look at. */
static char *
quote_log (const Wait *self)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);
  g_autoptr (GPtrArray) failures = g_ptr_array_new ();
  GString *text = g_string_new (NULL);

  skerry_runtime_read_log (self->runtime, self->sidecar->id, SEARCHED_LINES, FALSE, collect_lines, lines,
                           self->cancellable, NULL);
  for (guint i = 0; i < lines->len; i++)
    if (tells_of_failure (lines->pdata[i]))
      g_ptr_array_add (failures, lines->pdata[i]);

  GPtrArray *chosen = failures->len > 0 ? failures : lines;

  for (guint i = chosen->len - MIN (chosen->len, QUOTED_LINES); i < chosen->len; i++)
    {
      const char *message = ((SkerryLogLine *) chosen->pdata[i])->message;
      const char *end = g_utf8_offset_to_pointer (message, MIN (g_utf8_strlen (message, -1), QUOTED_LINE_LENGTH));

      g_string_append_printf (text, "\n%.*s%s", (int) (end - message), message, *end != '\0' ? "…" : "");
    }
  return g_string_free (text, FALSE);
}

/* Blocks. Always FALSE. */
static gboolean
fail_with_log (const Wait *self, const char *what, GError **error)
{
  g_autofree char *log = quote_log (self);
  g_autoptr (GString) text = g_string_new (what);

  if (*log != '\0')
    g_string_append_printf (text, " %s%s", _ ("Its log says:"), log);
  if (g_regex_match_simple ("not permitted|permission denied", log, G_REGEX_CASELESS, 0))
    g_string_append_printf (text, "\n%s",
                            _ ("Services run without root’s rights. Give this one a user or a volume that suits its "
                               "image, or choose an image that is made to run unprivileged."));
  return skerry_fail (error, SKERRY_ERROR_FAILED, "%s", text->str);
}

/* Blocks. */
static gboolean
check_running (const Wait *self, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (skerry_runtime_get_start_time (self->runtime, self->sidecar->id) != 0)
    return TRUE;

  g_autofree char *what = g_strdup_printf (_ ("%s did not start."), skerry_sidecar_get_title (self->service));

  return fail_with_log (self, what, error);
}

/* Blocks. Repeats a command until it succeeds. @lateness says what is wrong if it never does. */
static gboolean
repeat (const Wait *self, const char *container, const char *const *argv, const char *lateness, GError **error)
{
  while (!skerry_runtime_run (self->runtime, container, argv, NULL, NULL, COMMAND_SECONDS, self->cancellable, NULL))
    {
      if (!check_running (self, error))
        return FALSE;
      if (g_get_monotonic_time () > self->deadline)
        return fail_with_log (self, lateness, error);
      g_usleep (READY_PAUSE);
    }
  return TRUE;
}

/* Blocks. */
static gboolean
wait_for_command (const Wait *self, const char *const *argv, GError **error)
{
  g_autofree char *lateness =
      g_strdup_printf (_ ("%s was not ready after three minutes."), skerry_sidecar_get_title (self->service));

  return repeat (self, self->sidecar->id, argv, lateness, error);
}

static GStrv
relay_command_new (const char *operation, GStrv arguments)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  g_strv_builder_add_many (command, SKERRY_RELAY_PATH, operation, NULL);
  g_strv_builder_addv (command, (const char **) arguments);
  return g_strv_builder_end (command);
}

/* Blocks. The main container asks, since it has the relay. The port may be another program's, so the sidecar must also
 * still run. */
static gboolean
wait_for_ports (const Wait *self, const SkerryContainer *main_container, GStrv ports, GError **error)
{
  g_auto (GStrv) argv = relay_command_new ("probe", ports);
  g_autofree char *list = g_strjoinv (", ", ports);
  g_autofree char *lateness =
      g_strdup_printf (_ ("%s did not listen on port %s within three minutes. If it uses another port, give that one."),
                       skerry_sidecar_get_title (self->service), list);

  return repeat (self, main_container->id, (const char *const *) argv, lateness, error) && check_running (self, error);
}

/* Erlang's machine listens on these long before RabbitMQ or CouchDB does. */
static GStrv
dup_telling_ports (const SkerryImageInfo *image)
{
  g_autoptr (GStrvBuilder) ports = g_strv_builder_new ();

  for (char **port = image->ports; *port != NULL; port++)
    if (!g_str_equal (*port, "4369") && !g_str_equal (*port, "25672"))
      g_strv_builder_add (ports, *port);
  return g_strv_builder_end (ports);
}

/* Blocks. */
static gboolean
wait_for_server (const Wait *self, const SkerryContainer *main_container, GError **error)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (self->service);
  g_autofree char *port = g_strdup_printf ("%u", self->service->port);

  if (kind != NULL && kind->ready[0] != NULL)
    return wait_for_command (self, kind->ready, error);
  if (self->service->port != 0)
    return wait_for_ports (self, main_container, (char *[]){ port, NULL }, error);
  if (self->service->ready[0] != NULL)
    return TRUE;

  g_autoptr (SkerryImageInfo) image = skerry_image_info_fetch (self->runtime, self->sidecar->image, error);

  if (image == NULL)
    return FALSE;

  g_auto (GStrv) ports = dup_telling_ports (image);

  if (ports[0] != NULL)
    return wait_for_ports (self, main_container, ports, error);
  g_usleep (SETTLING_TIME);
  return check_running (self, error);
}

gboolean
skerry_sidecar_wait (SkerryRuntime *runtime, const SkerrySidecar *service, const SkerryContainer *sidecar,
                     const SkerryContainer *main_container, SkerryProgress *progress, GCancellable *cancellable,
                     GError **error)
{
  Wait self = { runtime, service, sidecar, cancellable, g_get_monotonic_time () + READY_SECONDS * G_TIME_SPAN_SECOND };
  g_autofree char *stage = g_strdup_printf (_ ("Waiting for %s"), skerry_sidecar_get_title (service));
  g_auto (GStrv) alias = relay_command_new ("alias", service->port_aliases);

  skerry_progress_report (progress, stage, -1);
  if (!wait_for_server (&self, main_container, error))
    return FALSE;
  if (service->ready[0] != NULL && !wait_for_command (&self, (const char *const *) service->ready, error))
    return FALSE;
  return service->port_aliases[0] == NULL ||
         skerry_runtime_run (runtime, main_container->id, (const char *const *) alias, NULL, NULL, COMMAND_SECONDS,
                             cancellable, error);
}
