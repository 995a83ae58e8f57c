#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "container/skerry-disk-use.h"
#include "container/skerry-fetch.h"
#include "link/skerry-link.h"

/* Its strings are the request's. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryFetchRequest fetch;
  SkerryHistory *history;
} CommandFetch;

static void
synced_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_workspace_barrier_finish (SKERRY_WORKSPACE_OBJECT (workspace), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_sync (SkerryApiRequest *request)
{
  if (skerry_sandbox_has_copy (request->sandbox))
    skerry_workspace_barrier_async (skerry_sandbox_get_workspace (request->sandbox), SKERRY_BARRIER_AFTER, NULL,
                                    request->cancellable, synced_cb, g_object_ref (request));
  else
    skerry_api_request_succeed (request);
}

static void
measured_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  SkerryDiskUse use;

  if (!skerry_disk_use_measure_finish (result, &use, &error))
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *reply = json_object_new ();

  json_object_set_int_member (reply, "copy", (gint64) use.copy);
  json_object_set_int_member (reply, "home", (gint64) use.home);
  json_object_set_int_member (reply, "services", (gint64) use.others);
  json_object_set_int_member (reply, "journal", (gint64) use.journal);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

void
skerry_api_disk_use (SkerryApiRequest *request)
{
  SkerryRuntime *runtime = skerry_sandbox_get_runtime (request->sandbox);

  if (runtime != NULL)
    skerry_disk_use_measure_async (runtime, skerry_sandbox_get_id (request->sandbox), request->cancellable, measured_cb,
                                   g_object_ref (request));
  else
    skerry_api_request_refuse (request, SKERRY_API_UNREACHABLE, _ ("The container engine does not answer"));
}

static void
fetched_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryFetchResult) fetched = skerry_fetch_finish (result, &error);

  if (fetched == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  g_autofree char *destination = g_filename_display_name (fetched->destination);
  JsonObject *reply = skerry_json_new ("destination", skerry_json_string (destination), NULL);

  json_object_set_int_member (reply, "files", fetched->files);
  json_object_set_member (reply, "leftOut", skerry_json_strv ((const char *const *) fetched->left_out->pdata));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

static gboolean
read_fetch (SkerryApiRequest *request, SkerryFetchRequest *fetch)
{
  if (!skerry_api_request_require_string (request, "path", &fetch->path) ||
      !skerry_api_request_require_string (request, "destination", &fetch->destination) ||
      !skerry_api_request_read_boolean (request, "force", &fetch->overwrite))
    return FALSE;
  if (!g_path_is_absolute (fetch->destination))
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“destination” must be a full path"));
  return g_path_is_absolute (fetch->destination);
}

void
skerry_api_fetch (SkerryApiRequest *request)
{
  SkerryFetchRequest fetch = { skerry_sandbox_get_container_id (request->sandbox) };

  skerry_api_request_end_with_client (request);
  if (read_fetch (request, &fetch))
    skerry_fetch_async (skerry_sandbox_get_runtime (request->sandbox), &fetch, request->cancellable, fetched_cb,
                        g_object_ref (request));
}

static void
woken_cb (GObject *runner, GAsyncResult *result, gpointer user_data)
{
  g_autofree CommandFetch *self = user_data;
  g_autoptr (SkerryApiRequest) request = self->request;
  g_autoptr (SkerryHistory) history = self->history;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryRunResult) ran = skerry_command_runner_run_finish (SKERRY_COMMAND_RUNNER (runner), result, &error);
  SkerryRuntime *runtime = NULL;

  self->fetch.container = skerry_workspace_get_container (skerry_history_get_workspace (history), &runtime);
  if (ran == NULL)
    skerry_api_request_fail (request, error);
  else if (self->fetch.container == NULL)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("That command sandbox has no private copy."));
  else
    skerry_fetch_async (runtime, &self->fetch, request->cancellable, fetched_cb, g_object_ref (request));
}

void
skerry_api_fetch_for_commands (SkerryApiRequest *request)
{
  SkerryCommandRunner *runner = skerry_service_get_commands (request->service);
  CommandFetch self = { request };
  /* A command that does nothing starts the sandbox if it has stopped. */
  SkerryRunOptions options = {
    .profile = SKERRY_GENERAL_PROFILE,
    .exec_op = SKERRY_EXEC_OP_RUN,
    .argv = (const char *[]){ SKERRY_RELAY_PATH, "sleep", "0", NULL },
    .time_limit = SKERRY_PROFILES_TIME_LIMIT,
  };

  skerry_api_request_end_with_client (request);
  if (!read_fetch (request, &self.fetch) || !skerry_api_request_read_string (request, "profile", &options.profile) ||
      !skerry_api_request_require_string (request, "project", &options.project))
    return;

  self.history = skerry_command_runner_dup_history (runner, options.profile, options.project);
  if (self.history == NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("The profile “%s” has no command sandbox for %s."),
                                 options.profile, options.project);
      return;
    }
  g_object_ref (request);
  skerry_command_runner_run_async (runner, &options, request->cancellable, woken_cb, g_memdup2 (&self, sizeof self));
}
