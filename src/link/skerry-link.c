#include "config.h"

#include "link/skerry-link.h"

#include "base/skerry-error.h"
#include "link/skerry-forward.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/resource.h>

#define FIRST_RETRY_MS 50
#define LAST_RETRY_MS 5000
#define RELISTEN_MS 1000
/* The relay stops accepting sooner, but its count of streams can lag behind ours. */
#define MAX_STREAMS_FOR_INCOMING ((SKERRY_MUX_BUSY_STREAMS + SKERRY_MUX_MAX_STREAMS) / 2)
#define WANTED_DESCRIPTORS 32768

struct _SkerryLink
{
  GObject parent_instance;

  SkerryRuntime *runtime;
  char *container;
  GCancellable *starting;
  guint retry_source;
  guint retry_ms;

  SkerryLinkSession *session;
  gboolean connected;
  gint64 connected_time;
  GHashTable *processes; /* SkerryProcess by ID */

  GHashTable *listened; /* Ports */
  guint relisten_source;
  GHashTable *forwards; /* SkerryForward by port */
};

G_DEFINE_FINAL_TYPE (SkerryLink, skerry_link, G_TYPE_OBJECT)

static GParamSpec *connected_property;
static guint incoming_signal;

static void start_relay (gpointer data);

static gboolean
check_connected (SkerryLink *self, GError **error)
{
  return self->connected ||
         skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is not running, or cannot be reached."));
}

static void
send_listens (gpointer data)
{
  SkerryLink *self = data;
  GHashTableIter iter;
  gpointer port;

  self->relisten_source = 0;
  g_hash_table_iter_init (&iter, self->listened);
  while (g_hash_table_iter_next (&iter, &port, NULL))
    skerry_link_session_send (self->session, SKERRY_FRAME_LISTEN, 0, GPOINTER_TO_UINT (port));
}

static void
session_greeted (gpointer user_data)
{
  SkerryLink *self = user_data;

  self->connected = TRUE;
  self->connected_time = g_get_monotonic_time ();
  send_listens (self);
  g_object_notify_by_pspec (G_OBJECT (self), connected_property);
}

static void
accept_stream (SkerryLink *self, guint32 id, guint32 port)
{
  SkerryMux *mux = skerry_link_session_get_mux (self->session);
  g_autoptr (GSocketConnection) stream = NULL;

  if (g_hash_table_contains (self->listened, GUINT_TO_POINTER (port)) &&
      skerry_mux_count_streams (mux) < MAX_STREAMS_FOR_INCOMING)
    stream = skerry_link_session_add_stream (self->session, id, SKERRY_MUX_BOTH);
  else
    skerry_mux_add (mux, id, -1, SKERRY_MUX_BOTH);
  if (stream != NULL)
    g_signal_emit (self, incoming_signal, 0, stream, port);
}

static gboolean
session_received (const SkerryFrame *frame, gpointer user_data)
{
  g_autoptr (SkerryLink) self = g_object_ref (user_data);
  SkerryProcess *process = g_hash_table_lookup (self->processes, GUINT_TO_POINTER (frame->id));

  switch (frame->type)
    {
    case SKERRY_FRAME_CONNECTED:
      /* A stream that failed to connect just ends. */
      return TRUE;
    case SKERRY_FRAME_ACCEPTED:
      if (frame->id % SKERRY_FRAME_ID_STEP != 0)
        return FALSE;
      accept_stream (self, frame->id, frame->value);
      return TRUE;
    case SKERRY_FRAME_LISTEN_FAILED:
      if (self->relisten_source == 0)
        self->relisten_source = g_timeout_add_once (RELISTEN_MS, send_listens, self);
      return TRUE;
    case SKERRY_FRAME_EXITED:
      if (process != NULL)
        skerry_process_ended (process, (guint8) frame->value);
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
find_any (gpointer key, gpointer value, gpointer user_data)
{
  return TRUE;
}

static void
drop_session (SkerryLink *self)
{
  gboolean was_connected = self->connected;
  SkerryProcess *process;

  self->connected = FALSE;
  g_clear_handle_id (&self->relisten_source, g_source_remove);
  SkerryLinkSession *session = g_steal_pointer (&self->session);
  while ((process = g_hash_table_find (self->processes, find_any, NULL)) != NULL)
    skerry_process_ended (process, SKERRY_PROCESS_LOST);
  g_clear_pointer (&session, skerry_link_session_free);

  if (was_connected)
    g_object_notify_by_pspec (G_OBJECT (self), connected_property);
}

static void
schedule_retry (SkerryLink *self)
{
  if (self->runtime == NULL)
    return;
  self->retry_source = g_timeout_add_once (self->retry_ms, start_relay, self);
  self->retry_ms = MIN (self->retry_ms * 2, LAST_RETRY_MS);
}

static void
session_ended (gpointer user_data)
{
  g_autoptr (SkerryLink) self = g_object_ref (user_data);

  if (self->connected && g_get_monotonic_time () - self->connected_time > LAST_RETRY_MS * G_TIME_SPAN_MILLISECOND)
    self->retry_ms = FIRST_RETRY_MS;
  /* The retry is set up before "connected" is notified, so that a handler which detaches also cancels it. */
  schedule_retry (self);
  drop_session (self);
}

void
skerry_link_adopt (SkerryLink *self, GIOStream *stream)
{
  static const SkerryLinkSessionFuncs funcs = { session_greeted, session_received, session_ended };

  g_return_if_fail (self->session == NULL);
  self->session = skerry_link_session_new (stream, &funcs, self);
}

static void
relay_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryExec) exec = skerry_runtime_exec_finish (SKERRY_RUNTIME (source), result, &error);

  if (skerry_is_cancelled (error))
    return;

  SkerryLink *self = user_data;
  g_clear_object (&self->starting);
  if (exec != NULL)
    skerry_link_adopt (self, G_IO_STREAM (exec));
  else
    g_debug ("Cannot start the relay: %s", error->message);
  if (self->session == NULL)
    schedule_retry (self);
}

static void
start_relay (gpointer data)
{
  static const char *const argv[] = { SKERRY_RELAY_PATH, NULL };
  SkerryLink *self = data;

  self->retry_source = 0;
  self->starting = g_cancellable_new ();
  skerry_runtime_exec_async (self->runtime, self->container, argv, self->starting, relay_started_cb, self);
}

static void
forget_container (SkerryLink *self)
{
  g_cancellable_cancel (self->starting);
  g_clear_object (&self->starting);
  g_clear_handle_id (&self->retry_source, g_source_remove);
  g_clear_object (&self->runtime);
  g_clear_pointer (&self->container, g_free);
}

void
skerry_link_detach (SkerryLink *self)
{
  G_GNUC_UNUSED g_autoptr (SkerryLink) held = g_object_ref (self);

  forget_container (self);
  drop_session (self);
}

void
skerry_link_attach (SkerryLink *self, SkerryRuntime *runtime, const char *container)
{
  if (self->runtime == runtime && g_strcmp0 (self->container, container) == 0 && self->retry_source == 0)
    return;

  skerry_link_detach (self);
  self->runtime = g_object_ref (runtime);
  self->container = g_strdup (container);
  self->retry_ms = FIRST_RETRY_MS;
  start_relay (self);
}

gboolean
skerry_link_get_connected (SkerryLink *self)
{
  return self->connected;
}

GIOStream *
skerry_link_open (SkerryLink *self, guint16 port, GError **error)
{
  GSocketConnection *stream = NULL;

  if (!check_connected (self, error))
    return NULL;

  guint32 id = skerry_link_session_reserve (self->session, 1);
  if (id != 0)
    stream = skerry_link_session_add_stream (self->session, id, SKERRY_MUX_BOTH);
  if (stream != NULL)
    skerry_link_session_send (self->session, SKERRY_FRAME_CONNECT, id, port);
  else
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox has too many open connections."));
  return (GIOStream *) stream;
}

void
skerry_link_listen (SkerryLink *self, guint16 port)
{
  if (g_hash_table_add (self->listened, GUINT_TO_POINTER (port)) && self->connected)
    skerry_link_session_send (self->session, SKERRY_FRAME_LISTEN, 0, port);
}

void
skerry_link_unlisten (SkerryLink *self, guint16 port)
{
  if (g_hash_table_remove (self->listened, GUINT_TO_POINTER (port)) && self->connected)
    skerry_link_session_send (self->session, SKERRY_FRAME_UNLISTEN, 0, port);
}

SkerryProcess *
skerry_link_run (SkerryLink *self, const char *const *argv, SkerryProcessFlags flags, GError **error)
{
  g_return_val_if_fail (argv[0] != NULL, NULL);

  if (!check_connected (self, error))
    return NULL;
  return skerry_process_start (self->session, self->processes, argv, flags, error);
}

static void
forward_client (GSocketConnection *client, guint16 port, gpointer user_data)
{
  SkerryLink *self = user_data;
  int fd = g_socket_get_fd (g_socket_connection_get_socket (client));
  guint32 id = self->connected ? skerry_link_session_reserve (self->session, 1) : 0;

  if (id != 0 &&
      skerry_mux_add (skerry_link_session_get_mux (self->session), id, fcntl (fd, F_DUPFD_CLOEXEC, 0), SKERRY_MUX_BOTH))
    skerry_link_session_send (self->session, SKERRY_FRAME_CONNECT, id, port);
}

GSocketAddress *
skerry_link_forward (SkerryLink *self, guint16 port, GError **error)
{
  SkerryForward *forward = g_hash_table_lookup (self->forwards, GUINT_TO_POINTER (port));

  if (forward == NULL)
    {
      forward = skerry_forward_new (port, forward_client, self, error);
      if (forward == NULL)
        return NULL;
      g_hash_table_insert (self->forwards, GUINT_TO_POINTER (port), forward);
    }
  return g_object_ref (skerry_forward_get_address (forward));
}

static void
skerry_link_finalize (GObject *object)
{
  SkerryLink *self = SKERRY_LINK (object);

  self->connected = FALSE;
  forget_container (self);
  drop_session (self);
  g_hash_table_unref (self->forwards);
  g_hash_table_unref (self->listened);
  g_hash_table_unref (self->processes);
  G_OBJECT_CLASS (skerry_link_parent_class)->finalize (object);
}

static void
skerry_link_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_LINK (object)->connected);
}

/* A few busy sandboxes need more descriptors than the usual soft limit of 1024. */
static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS)
    {
      limit.rlim_cur = MIN (limit.rlim_max, WANTED_DESCRIPTORS);
      setrlimit (RLIMIT_NOFILE, &limit);
    }
}

static void
skerry_link_class_init (SkerryLinkClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = skerry_link_finalize;
  object_class->get_property = skerry_link_get_property;

  connected_property = g_param_spec_boolean ("connected", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, connected_property);
  incoming_signal = g_signal_new ("incoming", SKERRY_TYPE_LINK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                  G_TYPE_IO_STREAM, G_TYPE_UINT);
  raise_descriptor_limit ();
}

static void
skerry_link_init (SkerryLink *self)
{
  self->processes = g_hash_table_new (NULL, NULL);
  self->listened = g_hash_table_new (NULL, NULL);
  self->forwards = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) skerry_forward_free);
}

SkerryLink *
skerry_link_new (void)
{
  return g_object_new (SKERRY_TYPE_LINK, NULL);
}
