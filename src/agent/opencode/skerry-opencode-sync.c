#include "config.h"

#include "agent/opencode/skerry-opencode-sync.h"

#include <glib/gi18n.h>

#include "agent/opencode/skerry-event-stream.h"
#include "base/skerry-error.h"

#define POLL_MS 1500
/* A server that is starting is asked more often, so that the chat is ready as soon as it is. */
#define STARTING_POLL_MS 100
#define STARTING_TIME (10 * G_TIME_SPAN_SECOND)
#define SILENT_TIME (30 * G_TIME_SPAN_SECOND)
#define PROBE_SECONDS 5
#define FIRST_PROBE_GAP_MS 200

typedef enum
{
  LOAD_MESSAGES = 1 << 0, /* Of held sessions that are stale. */
  LOAD_CATALOG = 1 << 1,
  LOAD_SESSIONS = 1 << 2, /* With their requests. */
  LOAD_TURNS = 1 << 3,    /* Which sessions run. Only after a gap in the events, which otherwise say so. */
  LOAD_ALL = LOAD_MESSAGES | LOAD_CATALOG | LOAD_SESSIONS,
} Load;

struct _SkerryOpencodeSync
{
  GObject parent_instance;

  const SkerryAgentKind *kind;
  const SkerryOpencodeProtocol *protocol;
  SkerryLink *link;
  SkerryOpencodeHttp *http;
  SkerryChatState *state;
  SkerryRequestKeeper *keeper;
  SkerrySecretSource *secret_source;

  GCancellable *attempt; /* Cancels what was begun since the last drop(). */
  SkerryEventStream *stream;
  gboolean flowing;
  guint timer;
  GCancellable *probes; /* Cancels the health checks under way; the first that ends counts. */
  guint probe_gap_ms;
  gint64 linked_at;
  gint64 answered_at;

  Load wanted;
  Load loading;
  GPtrArray *known;     /* The sessions there were when the load began. */
  GPtrArray *refreshes; /* GTask; the first n_served end with this load. */
  guint n_served;
  gboolean sessions_loaded; /* At least once. */

  gboolean ready;
  char *problem;
};

G_DEFINE_FINAL_TYPE (SkerryOpencodeSync, skerry_opencode_sync, G_TYPE_OBJECT)

static guint changed_signal;

static void probe (gpointer data);
static void load (SkerryOpencodeSync *self, Load what);

static void
set_status (SkerryOpencodeSync *self, gboolean ready, const char *problem)
{
  if (self->ready == ready && g_strcmp0 (self->problem, problem) == 0)
    return;
  self->ready = ready;
  g_free (self->problem);
  self->problem = g_strdup (problem);
  g_signal_emit (self, changed_signal, 0);
}

static void
end_refreshes (SkerryOpencodeSync *self, guint count, gboolean done)
{
  for (guint i = 0; i < count && self->refreshes->len > 0; i++)
    {
      g_autoptr (GTask) task = g_ptr_array_steal_index (self->refreshes, 0);

      if (done)
        g_task_return_boolean (task, TRUE);
      else
        g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, _ ("OpenCode is not answering"));
    }
}

static void
close_stream (SkerryOpencodeSync *self)
{
  if (self->stream != NULL)
    skerry_event_stream_close (self->stream);
  g_clear_object (&self->stream);
  self->flowing = FALSE;
}

static void
stop_probing (SkerryOpencodeSync *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_cancellable_cancel (self->probes);
  g_clear_object (&self->probes);
}

static void
stop (SkerryOpencodeSync *self)
{
  close_stream (self);
  stop_probing (self);
  g_cancellable_cancel (self->attempt);
  g_clear_object (&self->attempt);
  self->wanted = self->loading = 0;
}

static void
poll_later (SkerryOpencodeSync *self)
{
  gboolean starting = self->answered_at == self->linked_at && g_get_monotonic_time () < self->linked_at + STARTING_TIME;

  g_clear_handle_id (&self->timer, g_source_remove);
  self->timer = g_timeout_add_once (starting ? STARTING_POLL_MS : POLL_MS, probe, self);
}

/* Gives up on the connection, and tries again if there is a link. */
static void
drop (SkerryOpencodeSync *self, const char *problem)
{
  g_autoptr (SkerryOpencodeSync) kept = g_object_ref (self);

  stop (self);
  self->attempt = g_cancellable_new ();
  if (skerry_link_get_connected (self->link))
    poll_later (self);
  set_status (self, FALSE, problem);
  end_refreshes (self, self->refreshes->len, FALSE);
}

static void
apply_sessions (SkerryOpencodeSync *self, SkerryOpencodeResults *results, Load loaded)
{
  g_autoptr (GPtrArray) recalled =
      self->keeper && !self->sessions_loaded ? skerry_request_keeper_recall (self->keeper) : NULL;

  for (guint i = 0; i < self->known->len; i++)
    {
      SkerryChatSession *session = g_ptr_array_index (self->known, i);

      if (!g_hash_table_contains (results->listed, skerry_chat_session_get_id (session)))
        skerry_chat_state_remove_session (self->state, skerry_chat_session_get_id (session));
    }
  if (loaded & LOAD_TURNS)
    skerry_chat_state_apply_running (self->state, results->running);
  if (results->permissions != NULL)
    skerry_chat_state_replace_requests (self->state, FALSE, results->permissions, results->running);
  else if (recalled != NULL)
    skerry_chat_state_add_requests (self->state, recalled, results->running);
  skerry_chat_state_replace_requests (self->state, TRUE, results->questions, results->running);
  if (recalled != NULL)
    skerry_request_keeper_save (self->keeper);
  self->sessions_loaded = TRUE;
}

static void
report_unloaded (SkerryOpencodeSync *self)
{
  for (guint i = 0; i < self->known->len; i++)
    {
      SkerryChatSession *session = g_ptr_array_index (self->known, i);

      if (skerry_chat_session_get_held (session) && !skerry_chat_session_get_stale (session) &&
          !skerry_chat_session_get_loaded (session))
        skerry_chat_session_fail_to_load (session);
    }
}

static void
load_sessions_cb (gpointer data)
{
  SkerryOpencodeSync *self = data;

  self->timer = 0;
  load (self, LOAD_SESSIONS);
}

static void
loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryOpencodeResults *results = skerry_request_batch_run_finish (result, &error);

  if (skerry_is_cancelled (error))
    return;

  g_autoptr (SkerryOpencodeSync) self = g_object_ref (user_data);

  if (results == NULL)
    {
      g_debug ("Cannot load OpenCode's sessions and models: error %d", error->code);
      drop (self, error->code == SKERRY_ERROR_UNAVAILABLE ? NULL : error->message);
      return;
    }

  if (self->loading & LOAD_CATALOG)
    skerry_chat_state_set_catalog (self->state, g_steal_pointer (&results->catalog));
  if (self->loading & LOAD_SESSIONS)
    apply_sessions (self, results, self->loading);
  report_unloaded (self);
  end_refreshes (self, self->n_served, TRUE);
  if (self->loading & LOAD_TURNS)
    set_status (self, TRUE, NULL);
  self->loading = 0;

  if (self->stream == NULL)
    poll_later (self);
  else if (results->migrating && self->timer == 0)
    self->timer = g_timeout_add_once (POLL_MS, load_sessions_cb, self);

  if (self->wanted != 0)
    load (self, 0);
  else if (self->stream != NULL)
    skerry_event_stream_set_paused (self->stream, FALSE);
}

/* Events are paused while a load runs and applied after it, so that the load cannot overwrite what a newer event said.
 */
static void
load (SkerryOpencodeSync *self, Load what)
{
  self->wanted |= what;
  if (self->loading != 0)
    return;

  g_autoptr (SkerryRequestBatch) batch = skerry_request_batch_new (self->protocol, self->state);

  self->loading = self->wanted;
  self->wanted = 0;
  self->n_served = self->refreshes->len;
  g_clear_pointer (&self->known, g_ptr_array_unref);
  self->known = skerry_chat_state_dup_all_sessions (self->state);
  if (self->flowing)
    skerry_event_stream_set_paused (self->stream, TRUE);

  if (self->loading & LOAD_CATALOG)
    self->protocol->load_catalog (batch);
  if (self->loading & LOAD_SESSIONS)
    {
      self->protocol->load_activity (batch);
      skerry_opencode_queue_load_sessions (batch);
    }
  /* Messages are read after the list of running sessions, so that a turn that has ended has all of them. */
  for (guint i = 0; i < self->known->len; i++)
    {
      SkerryChatSession *session = g_ptr_array_index (self->known, i);

      if (self->loading & LOAD_TURNS)
        skerry_chat_history_interrupt (skerry_chat_session_get_history (session));
      /* Only its last message tells whether a turn that ended unseen was finished or cut off. */
      if ((skerry_chat_session_get_held (session) &&
           (skerry_chat_session_get_stale (session) || self->loading & LOAD_SESSIONS)) ||
          (skerry_chat_session_get_busy (session) && self->loading & LOAD_TURNS))
        skerry_opencode_queue_load_newest (batch, session);
      skerry_chat_session_set_stale (session, FALSE);
    }
  skerry_request_batch_run_async (batch, self->http, self->attempt, loaded_cb, self);
}

void
skerry_opencode_sync_reload (SkerryOpencodeSync *self, SkerryChatSession *session)
{
  /* Otherwise the load that makes it ready reads everything. */
  if (self->ready || self->loading != 0)
    load (self, session ? LOAD_MESSAGES : LOAD_CATALOG);
}

static void
event_cb (SkerryOpencodeSync *self, JsonObject *event, guint size)
{
  if (!self->flowing)
    {
      self->flowing = TRUE;
      skerry_event_stream_set_paused (self->stream, TRUE);
      load (self, LOAD_ALL | LOAD_TURNS);
      return;
    }

  self->protocol->read_event (self->state, event);
  skerry_chat_state_count_received (self->state, size);
}

static void
stream_ended_cb (SkerryOpencodeSync *self)
{
  if (self->flowing)
    {
      g_debug ("OpenCode's event stream ended; reconnecting");
      self->answered_at = g_get_monotonic_time ();
      drop (self, NULL);
      return;
    }
  g_debug ("Cannot open OpenCode's event stream; polling instead");
  close_stream (self);
  load (self, (self->ready ? LOAD_SESSIONS : LOAD_ALL) | LOAD_TURNS);
}

static void
probed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryOpencodeResults *results = skerry_request_batch_run_finish (result, &error);
  SkerryOpencodeSync *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  stop_probing (self);
  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    drop (self, g_get_monotonic_time () > self->answered_at + SILENT_TIME ? error->message : NULL);
  else if (error != NULL && error->code != SKERRY_ERROR_INVALID)
    drop (self, error->message);
  else if (results == NULL || results->version == NULL ||
           g_ascii_strtoll (results->version, NULL, 10) != self->protocol->major_version)
    {
      g_autofree char *problem = g_strdup_printf (_ ("The server in this sandbox is not %s, so Skerry cannot talk to "
                                                     "it. If restarting it does not help, edit the sandbox."),
                                                  self->kind->title);

      drop (self, problem);
    }
  else if (self->stream == NULL)
    {
      self->answered_at = g_get_monotonic_time ();
      self->stream =
          skerry_event_stream_open (self->http, self->protocol->events_path, self->protocol->heartbeat_seconds * 5 / 2);
      g_signal_connect_swapped (self->stream, "event", G_CALLBACK (event_cb), self);
      g_signal_connect_swapped (self->stream, "ended", G_CALLBACK (stream_ended_cb), self);
    }
}

/* After a failure nothing is polled, since each lookup may ask for the keyring's password. */
static void
secrets_looked_up_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySecrets) secrets =
      skerry_secret_source_lookup_finish (SKERRY_SECRET_SOURCE (source), result, &error);

  if (secrets != NULL || skerry_is_cancelled (error))
    return;

  g_autofree char *problem = g_strdup_printf (
      _ ("Skerry cannot show the chat, because it cannot read the sensitive values that it must hide. %s"),
      error->message);

  set_status (user_data, FALSE, problem);
}

static void
probe (gpointer data)
{
  SkerryOpencodeSync *self = data;
  g_autoptr (SkerryRequestBatch) batch = skerry_request_batch_new (self->protocol, self->state);

  self->timer = 0;
  /* A load that is under way schedules the next probe when it ends. */
  if (self->loading != 0 || self->stream != NULL)
    return;

  if (skerry_secret_source_peek (self->secret_source) == NULL)
    {
      skerry_secret_source_lookup_async (self->secret_source, self->attempt, secrets_looked_up_cb, self);
      return;
    }

  /* The port opens before the server is ready, and a request made then is never answered. So another soon follows,
   * while this one stays open in case the server is only slow. */
  self->probe_gap_ms = self->probes == NULL ? FIRST_PROBE_GAP_MS : self->probe_gap_ms * 3 / 2;
  self->timer = g_timeout_add_once (self->probe_gap_ms, probe, self);
  if (self->probes == NULL)
    self->probes = g_cancellable_new ();
  skerry_call_set_time_limit (skerry_opencode_queue_probe (batch), PROBE_SECONDS);
  skerry_request_batch_run_async (batch, self->http, self->probes, probed_cb, self);
}

/* The link has come or gone, or the secrets that the first probe waited for have been found. */
static void
start_over (SkerryOpencodeSync *self)
{
  self->linked_at = self->answered_at = g_get_monotonic_time ();
  drop (self, NULL);
}

static void
skerry_opencode_sync_finalize (GObject *object)
{
  SkerryOpencodeSync *self = SKERRY_OPENCODE_SYNC (object);

  stop (self);
  g_object_unref (self->link);
  g_object_unref (self->http);
  g_object_unref (self->state);
  g_object_unref (self->secret_source);
  g_clear_object (&self->keeper);
  g_clear_pointer (&self->known, g_ptr_array_unref);
  g_ptr_array_unref (self->refreshes);
  g_free (self->problem);
  G_OBJECT_CLASS (skerry_opencode_sync_parent_class)->finalize (object);
}

static void
skerry_opencode_sync_class_init (SkerryOpencodeSyncClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_opencode_sync_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_opencode_sync_init (SkerryOpencodeSync *self)
{
  self->refreshes = g_ptr_array_new_with_free_func (g_object_unref);
}

SkerryOpencodeSync *
skerry_opencode_sync_new (const SkerryAgentKind *kind, const SkerryOpencodeProtocol *protocol, SkerryLink *link,
                          SkerryOpencodeHttp *http, SkerryChatState *state, SkerrySecretSource *secret_source)
{
  SkerryOpencodeSync *self = g_object_new (SKERRY_TYPE_OPENCODE_SYNC, NULL);

  self->kind = kind;
  self->protocol = protocol;
  self->link = g_object_ref (link);
  self->http = g_object_ref (http);
  self->state = g_object_ref (state);
  self->secret_source = g_object_ref (secret_source);
  g_signal_connect_object (link, "notify::connected", G_CALLBACK (start_over), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (secret_source, "found", G_CALLBACK (start_over), self, G_CONNECT_SWAPPED);
  start_over (self);
  return self;
}

void
skerry_opencode_sync_set_keeper (SkerryOpencodeSync *self, SkerryRequestKeeper *keeper)
{
  self->keeper = keeper;
}

gboolean
skerry_opencode_sync_get_ready (SkerryOpencodeSync *self)
{
  return self->ready;
}

const char *
skerry_opencode_sync_get_problem (SkerryOpencodeSync *self)
{
  return self->problem;
}

void
skerry_opencode_sync_refresh (SkerryOpencodeSync *self, GTask *task)
{
  g_ptr_array_add (self->refreshes, g_object_ref (task));
  if (self->ready)
    load (self, LOAD_ALL);
  else
    end_refreshes (self, self->refreshes->len, FALSE);
}
