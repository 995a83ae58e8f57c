#include "config.h"

#include "gateway/skerry-wake-check.h"

#include "net/skerry-wake-watch.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#define CHECK_KEY "skerry-wake-check"
#define PATIENCE_MS 15000
/* The kernel's clock is coarser than the timer's. */
#define SLACK_MS 100

typedef struct
{
  GSocket *socket; /* Weak. */
  SkerryWakeWatch *watch;
  guint timer;
} Check;

static void
check_free (gpointer data)
{
  Check *check = data;

  g_clear_handle_id (&check->timer, g_source_remove);
  g_clear_weak_pointer (&check->socket);
  g_object_unref (check->watch);
  g_free (check);
}

static void
patience_ended_cb (gpointer request)
{
  Check *check = g_object_get_data (request, CHECK_KEY);
  struct tcp_info info;
  socklen_t size = sizeof info;

  check->timer = 0;
  if (check->socket == NULL || g_socket_is_closed (check->socket) ||
      g_cancellable_is_cancelled (skerry_http_request_get_cancellable (request)) ||
      getsockopt (g_socket_get_fd (check->socket), IPPROTO_TCP, TCP_INFO, &info, &size) != 0 ||
      info.tcpi_last_data_recv < PATIENCE_MS - SLACK_MS)
    return;
  g_debug ("Cutting a reply that has been silent since the computer woke");
  skerry_http_request_abort (request);
}

static void
woke_cb (GObject *request)
{
  Check *check = g_object_get_data (request, CHECK_KEY);

  g_clear_handle_id (&check->timer, g_source_remove);
  check->timer = g_timeout_add_once (PATIENCE_MS, patience_ended_cb, request);
}

void
skerry_wake_check_add (SkerryHttpRequest *request, GIOStream *server)
{
  Check *check = g_new0 (Check, 1);

  g_set_weak_pointer (&check->socket, g_socket_connection_get_socket (G_SOCKET_CONNECTION (server)));
  check->watch = skerry_wake_watch_obtain ();
  g_object_set_data_full (G_OBJECT (request), CHECK_KEY, check, check_free);
  g_signal_connect_object (check->watch, "woke", G_CALLBACK (woke_cb), request, G_CONNECT_SWAPPED);
}
