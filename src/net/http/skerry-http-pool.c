#include "net/http/skerry-http-pool.h"

#define POOL_KEY "skerry-http-pool"
#define MAX_KEPT 16
#define KEEP_SECONDS 4

typedef struct
{
  guint16 port;
  GIOStream *stream;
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
  g_object_unref (((Kept *) data)->stream);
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
      *pool = (Pool){ host, g_array_new (FALSE, FALSE, sizeof (Kept)),
                      g_timeout_add_seconds (KEEP_SECONDS, expire_cb, pool) };
      g_array_set_clear_func (pool->kept, kept_clear);
      g_object_set_data_full (host, POOL_KEY, pool, pool_free);
    }
  if (pool->kept->len < MAX_KEPT)
    g_array_append_vals (pool->kept, &(Kept){ port, g_object_ref (stream) }, 1);
}

GIOStream *
skerry_http_pool_take (GObject *host, guint16 port)
{
  Pool *pool = g_object_get_data (host, POOL_KEY);

  for (guint i = pool != NULL ? pool->kept->len : 0; i > 0; i--)
    {
      const Kept *kept = &g_array_index (pool->kept, Kept, i - 1);

      if (kept->port != port)
        continue;

      g_autoptr (GIOStream) stream = g_object_ref (kept->stream);
      g_array_remove_index (pool->kept, i - 1);
      if (g_socket_condition_check (g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream)), G_IO_IN) == 0)
        return g_steal_pointer (&stream);
    }
  return NULL;
}
