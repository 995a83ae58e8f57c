#include "config.h"

#include "service/api/skerry-api.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>

#include "base/skerry-thread.h"
#include "service/api/skerry-api-router.h"
#include "service/socket/skerry-api-socket.h"
#include "service/socket/skerry-instance.h"

#define LEGACY_SOCKET "/tmp/paratoolz-arcypelabox.sock"
#define API_KEY "skerry-api"
#define MAX_UNANSWERED 1024

/* A chat may itself be waiting for the window, to answer a permission, so a handover cannot wait for it for ever. */
#define ANSWER_GRACE_SECONDS 15

struct _SkerryApi
{
  GObject parent_instance;

  SkerryService *service;
  GSocketService *listener;
  SkerryApiSocket *socket;
  SkerryApiSocket *data_socket; /* These two may be NULL. */
  SkerryApiSocket *legacy_socket;
  GPtrArray *connections;
  GPtrArray *requests;

  SkerryApiRequest *handover; /* One of the requests. */
  SkerryApiStake awaited_stake;
  guint grace_id;
  guint check_id;
};

enum
{
  HAND_OVER,
  QUIT,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (SkerryApi, skerry_api, G_TYPE_OBJECT)

static void
check_handover_cb (gpointer user_data)
{
  SkerryApi *self = user_data;

  self->check_id = 0;
  if (self->handover == NULL || skerry_sandboxes_get_busy (skerry_service_get_sandboxes (self->service)))
    return;

  for (guint i = 0; i < self->requests->len; i++)
    if (SKERRY_API_REQUEST (self->requests->pdata[i])->stake >= self->awaited_stake)
      return;

  g_debug ("Handing over to the window");
  skerry_api_request_succeed (self->handover);
  g_signal_emit (self, signals[HAND_OVER], 0);
}

static void
queue_handover_check (SkerryApi *self)
{
  if (self->handover != NULL && self->check_id == 0)
    self->check_id = skerry_call_soon (check_handover_cb, self);
}

static void
grace_ended_cb (gpointer user_data)
{
  SkerryApi *self = user_data;

  self->grace_id = 0;
  self->awaited_stake = SKERRY_API_STAKE_WORK;
  queue_handover_check (self);
}

static gboolean
require_headless (SkerryApiRequest *request)
{
  if (skerry_service_get_role (request->service) == SKERRY_SERVICE_HEADLESS)
    return TRUE;

  skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("The window is serving; quit it from its menu"));
  return FALSE;
}

static void
hand_over (SkerryApiRequest *request)
{
  SkerryApi *self = g_object_get_data (G_OBJECT (request), API_KEY);

  if (!require_headless (request))
    return;
  if (self->handover != NULL || !skerry_instance_window_runs ())
    {
      skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("Only a window that is opening can take over"));
      return;
    }

  skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
  skerry_api_request_end_with_client (request);
  self->handover = request;
  self->awaited_stake = SKERRY_API_STAKE_ANSWER;
  self->grace_id = g_timeout_add_once (ANSWER_GRACE_SECONDS * 1000, grace_ended_cb, self);
  queue_handover_check (self);
}

static void
quit (SkerryApiRequest *request)
{
  SkerryApi *self = g_object_get_data (G_OBJECT (request), API_KEY);

  if (!require_headless (request))
    return;

  g_debug ("A client asked Skerry to quit");
  skerry_api_request_succeed (request);
  g_signal_emit (self, signals[QUIT], 0);
}

static const SkerryApiRoute own_routes[] = {
  { "POST", "/service/hand-over", SKERRY_API_NEEDS_NOTHING, hand_over },
  { "POST", "/service/quit", SKERRY_API_NEEDS_NOTHING, quit },
  { NULL },
};

static void
request_answered_cb (SkerryApi *self, SkerryApiRequest *request)
{
  if (request == self->handover)
    {
      self->handover = NULL;
      g_clear_handle_id (&self->grace_id, g_source_remove);
    }

  g_ptr_array_remove_fast (self->requests, request);
  queue_handover_check (self);
}

static void
request_cb (SkerryApi *self, JsonObject *line, SkerryApiConnection *connection)
{
  g_autoptr (SkerryApiRequest) request = skerry_api_request_new (self->service, connection, line);

  g_object_set_data (G_OBJECT (request), API_KEY, self);
  g_ptr_array_add (self->requests, g_object_ref (request));
  g_signal_connect_object (request, "answered", G_CALLBACK (request_answered_cb), self, G_CONNECT_SWAPPED);

  if (skerry_api_connection_get_n_unanswered (connection) > MAX_UNANSWERED)
    skerry_api_request_refuse (request, SKERRY_API_TRY_AGAIN, _ ("A connection can have %d requests under way"),
                               MAX_UNANSWERED);
  else
    skerry_api_route (request, own_routes);
}

static void
connection_closed_cb (SkerryApi *self, SkerryApiConnection *connection)
{
  g_ptr_array_remove_fast (self->connections, connection);
}

static gboolean
incoming_cb (SkerryApi *self, GSocketConnection *socket_connection)
{
  if (!skerry_api_peer_is_user (socket_connection))
    {
      g_debug ("Closed a connection from another user");
      return TRUE;
    }

  SkerryApiConnection *connection = skerry_api_connection_new (socket_connection);

  g_ptr_array_add (self->connections, connection);
  g_signal_connect_object (connection, "request", G_CALLBACK (request_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (connection, "closed", G_CALLBACK (connection_closed_cb), self, G_CONNECT_SWAPPED);
  return TRUE;
}

void
skerry_api_close (SkerryApi *self)
{
  g_clear_pointer (&self->socket, skerry_api_socket_close);
  g_clear_pointer (&self->data_socket, skerry_api_socket_close);
  g_clear_pointer (&self->legacy_socket, skerry_api_socket_close);
  if (self->listener != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->listener, self);
      g_socket_service_stop (self->listener);
      g_socket_listener_close (G_SOCKET_LISTENER (self->listener));
      g_clear_object (&self->listener);
    }

  while (self->requests->len > 0)
    skerry_api_request_refuse (self->requests->pdata[0], SKERRY_API_TRY_AGAIN,
                               _ ("Skerry is quitting or moving to its window. Sandboxes and their agents go on."));
  while (self->connections->len > 0)
    {
      g_autoptr (SkerryApiConnection) connection = g_ptr_array_steal_index_fast (self->connections, 0);

      skerry_api_connection_close (connection);
    }
  g_clear_handle_id (&self->check_id, g_source_remove);
}

static void
skerry_api_dispose (GObject *object)
{
  skerry_api_close (SKERRY_API (object));

  G_OBJECT_CLASS (skerry_api_parent_class)->dispose (object);
}

static void
skerry_api_finalize (GObject *object)
{
  SkerryApi *self = SKERRY_API (object);

  g_ptr_array_unref (self->connections);
  g_ptr_array_unref (self->requests);

  G_OBJECT_CLASS (skerry_api_parent_class)->finalize (object);
}

static void
skerry_api_class_init (SkerryApiClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_api_dispose;
  G_OBJECT_CLASS (klass)->finalize = skerry_api_finalize;

  signals[HAND_OVER] = g_signal_new ("hand-over", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[QUIT] = g_signal_new ("quit", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_api_init (SkerryApi *self)
{
  self->listener = g_socket_service_new ();
  self->connections = g_ptr_array_new_with_free_func (g_object_unref);
  self->requests = g_ptr_array_new_with_free_func (g_object_unref);
  g_signal_connect_swapped (self->listener, "incoming", G_CALLBACK (incoming_cb), self);
}

static SkerryApiSocket *
listen_in (SkerryApi *self, SkerryCoreFolder folder, GError **error)
{
  g_autoptr (GSocketAddress) address = skerry_api_address_new (folder, error);

  return address != NULL ? skerry_api_socket_open (G_SOCKET_LISTENER (self->listener), address, error) : NULL;
}

SkerryApi *
skerry_api_new (SkerryService *service, GError **error)
{
  g_autoptr (SkerryApi) self = g_object_new (SKERRY_TYPE_API, NULL);
  g_autoptr (GSocketAddress) legacy_address = g_unix_socket_address_new (LEGACY_SOCKET);
  g_autoptr (GError) data_error = NULL;
  g_autoptr (GError) legacy_error = NULL;

  self->socket = listen_in (self, SKERRY_CORE_FOLDER_RUNTIME, error);
  if (self->socket == NULL)
    return NULL;

  self->data_socket = listen_in (self, SKERRY_CORE_FOLDER_DATA, &data_error);
  if (self->data_socket == NULL)
    g_message ("Programs with another XDG_RUNTIME_DIR will not find this Skerry: %s", data_error->message);

  /* Arcypelabox itself, or another user's Skerry, may well have this name. */
  self->legacy_socket = skerry_api_socket_open (G_SOCKET_LISTENER (self->listener), legacy_address, &legacy_error);
  if (self->legacy_socket == NULL)
    g_debug ("%s", legacy_error->message);
  self->service = service;
  g_signal_connect_object (skerry_service_get_sandboxes (service), "notify::busy", G_CALLBACK (queue_handover_check),
                           self, G_CONNECT_SWAPPED);
  return g_steal_pointer (&self);
}
