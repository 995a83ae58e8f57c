#include "net/http/skerry-http-pool.h"

#define POOL_KEY "skerry-http-pool"
#define MAX_KEPT 64
#define KEEP_SECONDS 4

typedef struct
{
  guint16 port;
  GIOStream *stream;
  gint64 since;
} Kept;

typedef struct
{
  GObject *host; /* It owns the pool. */
  GArray *kept;
  guint expiry_source;
} Pool;

static void
kept_clear (gpointer data)
{
  g_autoptr (GIOStream) stream = ((Kept *) data)->stream;

  /* Close the socket first, since closing a TLS stream would block to send its alert. */
  if (stream != NULL)
    g_socket_close (g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream)), NULL);
}

static void
pool_free (gpointer data)
{
  Pool *pool = data;

  g_source_remove (pool->expiry_source);
  g_array_unref (pool->kept);
  g_free (pool);
}

static gboolean
expire_cb (gpointer user_data)
{
  g_object_set_data (((Pool *) user_data)->host, POOL_KEY, NULL);
  return G_SOURCE_REMOVE;
}

void
skerry_http_pool_give (GObject *host, guint16 port, GIOStream *stream)
{
  Pool *pool = g_object_get_data (host, POOL_KEY);

  if (pool == NULL)
    {
      pool = g_new (Pool, 1);
      *pool = (Pool){ host, g_array_new (FALSE, FALSE, sizeof (Kept)) };
      g_array_set_clear_func (pool->kept, kept_clear);
      g_object_set_data_full (host, POOL_KEY, pool, pool_free);
    }
  g_clear_handle_id (&pool->expiry_source, g_source_remove);
  pool->expiry_source = g_timeout_add_seconds (KEEP_SECONDS, expire_cb, pool);
  if (pool->kept->len == MAX_KEPT)
    g_array_remove_index (pool->kept, 0);
  g_array_append_vals (pool->kept, &(Kept){ port, g_object_ref (stream), g_get_monotonic_time () }, 1);
}

GIOStream *
skerry_http_pool_take (GObject *host, guint16 port)
{
  Pool *pool = g_object_get_data (host, POOL_KEY);

  for (guint i = pool != NULL ? pool->kept->len : 0; i > 0; i--)
    {
      Kept *kept = &g_array_index (pool->kept, Kept, i - 1);

      if (kept->port != port)
        continue;

      GSocket *socket = g_socket_connection_get_socket (G_SOCKET_CONNECTION (kept->stream));
      gboolean is_fit = g_get_monotonic_time () - kept->since <= (KEEP_SECONDS + 1) * G_TIME_SPAN_SECOND &&
                        g_socket_condition_check (socket, G_IO_IN) == 0;
      GIOStream *stream = is_fit ? g_steal_pointer (&kept->stream) : NULL;

      g_array_remove_index (pool->kept, i - 1);
      if (stream != NULL)
        return stream;
    }
  return NULL;
}
