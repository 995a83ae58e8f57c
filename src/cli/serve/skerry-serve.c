#include "config.h"

#include "cli/serve/skerry-serve.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-program.h"
#include "cli/serve/skerry-serve-log.h"
#include "cli/serve/skerry-serve-notifier.h"
#include "service/api/skerry-api.h"
#include "service/proxy/skerry-proxy.h"
#include "service/socket/skerry-instance.h"
#include "service/socket/skerry-session.h"

/* The core without a window. */
typedef struct
{
  SkerryService *service;
  GError *error;
  gboolean quitting;
  gboolean handed_over;
  guint n_signals;
} Server;

static void
exit_at_once (int signal_number)
{
  _exit (EXIT_SUCCESS);
}

static void
stand_by (void)
{
  signal (SIGINT, exit_at_once);
  signal (SIGTERM, exit_at_once);
  if (skerry_instance_window_runs ())
    {
      g_printerr ("%s\n", _ ("Skerry’s window is serving. Waiting to serve again when it quits."));
      skerry_instance_outlast_window ();
    }
}

static gboolean
signalled_cb (gpointer user_data)
{
  Server *server = user_data;

  server->quitting = TRUE;
  server->n_signals++;
  return G_SOURCE_CONTINUE;
}

static void
set_flag (gboolean *flag)
{
  *flag = TRUE;
}

static void
started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Server *server = user_data;

  server->service = skerry_service_start_finish (result, &server->error);
}

static void
report_proxy (SkerryProxy *proxy)
{
  const char *problem = skerry_proxy_get_problem (proxy);

  if (problem != NULL)
    g_printerr (_ ("%s To use another port, serve with SKERRY_PROXY_PORT=%u.\n"), problem,
                skerry_proxy_get_free_port (proxy));
}

static void
report_engine (SkerryEngine *engine)
{
  const char *detail = skerry_engine_get_detail (engine);

  if (skerry_engine_get_state (engine) == SKERRY_ENGINE_READY)
    g_printerr (_ ("Using the container engine at %s\n"), skerry_engine_get_address (engine));
  else
    g_printerr (_ ("Waiting for Docker or Podman: %s\n"), detail != NULL ? detail : _ ("neither was found"));
}

static void
serve (Server *server, SkerryApi *api)
{
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (server->service);
  SkerryProxy *proxy = skerry_service_get_proxy (server->service);
  g_autofree char *socket_path = skerry_runtime_path ("api.sock", NULL);
  g_autoptr (SkerryServeNotifier) notifier = skerry_serve_notifier_new (server->service);

  g_signal_connect_swapped (api, "quit", G_CALLBACK (set_flag), &server->quitting);
  g_signal_connect_swapped (api, "hand-over", G_CALLBACK (set_flag), &server->handed_over);
  /* At once, so that no request slips in between the decision and the end of the loop. */
  g_signal_connect (api, "hand-over", G_CALLBACK (skerry_api_close), NULL);
  g_signal_connect (proxy, "notify::problem", G_CALLBACK (report_proxy), NULL);
  g_signal_connect (skerry_service_get_engine (server->service), "notify::state", G_CALLBACK (report_engine), NULL);
  g_printerr (_ ("Serving on %s\n"), socket_path);
  report_proxy (proxy);

  while (!server->quitting && !server->handed_over)
    g_main_context_iteration (NULL, TRUE);

  /* Closing cancels builds. Wait while they remove what they made, unless a second signal comes. */
  skerry_api_close (api);
  while (skerry_sandboxes_get_busy (sandboxes) && server->n_signals < 2)
    g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  gboolean on_demand = argc > 1 && g_str_equal (argv[1], SKERRY_SERVE_ON_DEMAND);
  Server server = { 0 };

  skerry_session_restore ();
  skerry_program_init ();
  signal (SIGPIPE, SIG_IGN);
  g_log_writer_default_set_use_stderr (TRUE);
  if (on_demand)
    skerry_serve_log_install ();
  else
    stand_by ();

  g_unix_signal_add (SIGINT, signalled_cb, &server);
  g_unix_signal_add (SIGTERM, signalled_cb, &server);
  skerry_service_start_async (SKERRY_SERVICE_HEADLESS, started_cb, &server);
  while (server.service == NULL && server.error == NULL)
    g_main_context_iteration (NULL, TRUE);

  if (server.service != NULL)
    {
      g_autoptr (SkerryApi) api = skerry_api_new (server.service, &server.error);

      if (api != NULL)
        serve (&server, api);
      skerry_service_close (server.service);
    }
  g_clear_object (&server.service);

  g_autoptr (GError) error = server.error;
  gboolean conflict = g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT);

  /* A new process, so that nothing of this core is left to get in the window's way. */
  if (!on_demand && !server.quitting && (server.handed_over || (conflict && skerry_instance_window_runs ())))
    {
      g_autofree char *program = skerry_program_path ("cli", "skerry-serve");

      execv (program, argv);
      g_printerr ("skerry: %s: %s\n", program, g_strerror (errno));
      return EXIT_FAILURE;
    }

  if (error == NULL)
    return EXIT_SUCCESS;

  g_printerr ("skerry: %s\n", error->message);
  if (conflict)
    g_printerr ("%s\n", _ ("“skerry serve --stop” ends the one that runs."));
  return conflict ? SKERRY_SERVE_EXIT_CONFLICT : EXIT_FAILURE;
}
