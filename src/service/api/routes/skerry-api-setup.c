#include "service/api/routes/skerry-api-setup.h"

#include "base/skerry-json.h"
#include "sandboxes/setup/skerry-setup.h"

#define FOLLOWER_KEY "follower"

/* A request that waits for a script. It lives as long as the request. */
typedef struct
{
  SkerryScriptKind kind;
  gint64 started[SKERRY_N_SCRIPTS]; /* Of the runs that the offsets are in. */
  guint64 offsets[SKERRY_N_SCRIPTS];
} Follower;

static const char *const names[] = { "setup", "check" };

static SkerryScript *
get_script (SkerrySandbox *sandbox, SkerryScriptKind kind)
{
  return skerry_setup_get_script (skerry_setup_get (sandbox), kind);
}

static JsonNode *
describe_state (SkerryScript *script)
{
  return skerry_json_string (skerry_script_state_to_string (skerry_script_get_state (script)));
}

static JsonNode *
describe_time (gint64 microseconds)
{
  g_autoptr (GDateTime) time = microseconds > 0 ? g_date_time_new_from_unix_utc (microseconds / G_USEC_PER_SEC) : NULL;
  g_autofree char *text = time != NULL ? g_date_time_format_iso8601 (time) : NULL;

  return skerry_json_string (text);
}

void
skerry_api_describe_scripts (JsonObject *info, SkerrySandbox *sandbox)
{
  json_object_set_member (info, "setupState", describe_state (get_script (sandbox, SKERRY_SCRIPT_SETUP)));
  json_object_set_member (info, "checkState", describe_state (get_script (sandbox, SKERRY_SCRIPT_CHECK)));
}

static void
reply (SkerryApiRequest *request, SkerryScriptKind kind)
{
  SkerryScript *script = get_script (request->sandbox, kind);
  const SkerryScriptRun *run = skerry_script_get_run (script);
  g_autofree char *log = skerry_script_log_read (run->log, &(guint64){ 0 });
  g_autofree char *prompt = skerry_script_dup_prompt (script);
  JsonObject *body =
      skerry_json_new ("command",
                       skerry_json_string (skerry_setup_get_command (skerry_setup_get (request->sandbox), kind)),
                       "state", describe_state (script), "message",
                       skerry_json_string (skerry_script_state_get_label (skerry_script_get_state (script), kind)),
                       "exitCode", run->exit_status >= 0 ? skerry_json_int (run->exit_status) : NULL, "startedAt",
                       describe_time (run->started), "endedAt", describe_time (run->ended), "problem",
                       skerry_json_string (run->problem), "refusedHosts",
                       skerry_json_strv ((const char *const *) run->refused_hosts->pdata), "log",
                       skerry_json_string (log), "prompt", skerry_json_string (prompt), NULL);

  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (body));
}

static void
emit_output (SkerryApiRequest *request, SkerryScript *script)
{
  Follower *follower = g_object_get_data (G_OBJECT (request), FOLLOWER_KEY);
  SkerryScriptKind kind = skerry_script_get_kind (script);
  const SkerryScriptRun *run = skerry_script_get_run (script);

  if (run->started != follower->started[kind])
    follower->offsets[kind] = 0;
  follower->started[kind] = run->started;

  g_autofree char *text = skerry_script_log_read (run->log, &follower->offsets[kind]);

  if (*text != '\0')
    skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("output"), "of",
                                                       skerry_json_string (names[kind]), "text",
                                                       skerry_json_string (text), NULL));
}

static void
emit_state (SkerryApiRequest *request, SkerryScript *script)
{
  SkerryScriptKind kind = skerry_script_get_kind (script);

  skerry_api_request_emit (
      request,
      skerry_json_new ("type", skerry_json_string ("state"), "of", skerry_json_string (names[kind]), "state",
                       describe_state (script), "message",
                       skerry_json_string (skerry_script_state_get_label (skerry_script_get_state (script), kind)),
                       NULL));
}

static void
follow (SkerryApiRequest *request, SkerryScript *script)
{
  g_signal_connect_object (script, "changed", G_CALLBACK (emit_state), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (script, "output", G_CALLBACK (emit_output), request, G_CONNECT_SWAPPED);
  if (skerry_script_get_state (script) != SKERRY_SCRIPT_RUNNING)
    return;
  emit_state (request, script);
  emit_output (request, script);
}

static void
waited_cb (GObject *setup, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  const Follower *follower = g_object_get_data (G_OBJECT (request), FOLLOWER_KEY);

  if (skerry_setup_wait_finish (SKERRY_SETUP (setup), result, NULL))
    reply (request, follower->kind);
}

static void
reply_when_done (SkerryApiRequest *request, SkerryScriptKind kind)
{
  g_object_set_data_full (G_OBJECT (request), FOLLOWER_KEY, g_memdup2 (&(Follower){ kind }, sizeof (Follower)), g_free);
  skerry_api_request_end_with_client (request);
  /* The next core takes up a set-up that was cut off, but not a check. */
  if (kind == SKERRY_SCRIPT_SETUP)
    skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
  /* A check may have to wait for set-up, so that is followed too. */
  for (SkerryScriptKind followed = 0; request->streams && followed <= kind; followed++)
    follow (request, get_script (request->sandbox, followed));
  skerry_setup_wait_async (skerry_setup_get (request->sandbox), kind, request->cancellable, waited_cb,
                           g_object_ref (request));
}

static void
serve (SkerryApiRequest *request, SkerryScriptKind kind, gboolean runs)
{
  g_autoptr (GError) error = NULL;
  gboolean waits = runs;

  if (!skerry_api_request_read_boolean (request, "wait", &waits))
    return;
  if (runs && !skerry_setup_run (skerry_setup_get (request->sandbox), kind, &error))
    skerry_api_request_fail (request, error);
  else if (waits)
    reply_when_done (request, kind);
  else
    reply (request, kind);
}

static void
stop (SkerryApiRequest *request, SkerryScriptKind kind)
{
  skerry_setup_stop (skerry_setup_get (request->sandbox), kind);
  reply_when_done (request, kind);
}

void
skerry_api_show_setup (SkerryApiRequest *request)
{
  serve (request, SKERRY_SCRIPT_SETUP, FALSE);
}

void
skerry_api_run_setup (SkerryApiRequest *request)
{
  serve (request, SKERRY_SCRIPT_SETUP, TRUE);
}

void
skerry_api_stop_setup (SkerryApiRequest *request)
{
  stop (request, SKERRY_SCRIPT_SETUP);
}

void
skerry_api_show_check (SkerryApiRequest *request)
{
  serve (request, SKERRY_SCRIPT_CHECK, FALSE);
}

void
skerry_api_run_check (SkerryApiRequest *request)
{
  serve (request, SKERRY_SCRIPT_CHECK, TRUE);
}

void
skerry_api_stop_check (SkerryApiRequest *request)
{
  stop (request, SKERRY_SCRIPT_CHECK);
}
