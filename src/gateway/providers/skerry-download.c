#include "config.h"

#include "gateway/providers/skerry-download.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "gateway/skerry-dial.h"

static GBytes *
read_body (GInputStream *stream, gsize max_size, gint64 deadline, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  guint8 buffer[16384];
  gssize length;

  while ((length = g_input_stream_read (stream, buffer, sizeof buffer, cancellable, error)) > 0)
    {
      g_byte_array_append (body, buffer, length);
      if (body->len > max_size)
        skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The answer is too large."));
      else if (g_get_monotonic_time () > deadline)
        skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The answer takes too long."));
      else
        continue;
      return NULL;
    }
  return length == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&body)) : NULL;
}

static GBytes *
send_and_read (SoupMessage *message, gsize max_size, guint seconds, GCancellable *cancellable, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + (gint64) seconds * 10 * G_USEC_PER_SEC;
  g_autoptr (GProxyResolver) proxies = skerry_dial_get_proxy_resolver (g_uri_get_host (soup_message_get_uri (message)));
  g_autoptr (SoupSession) http = soup_session_new_with_options ("timeout", seconds, "proxy-resolver", proxies,
                                                                "user-agent", "Skerry/" SKERRY_VERSION, NULL);
  g_autoptr (GInputStream) stream = soup_session_send (http, message, cancellable, error);
  GBytes *body = stream != NULL ? read_body (stream, max_size, deadline, cancellable, error) : NULL;

  /* Otherwise closing the stream would read the rest of it. */
  if (body == NULL)
    soup_session_abort (http);
  return body;
}

GBytes *
skerry_download (SoupMessage *message, gsize max_size, guint seconds, GCancellable *cancellable, GError **error)
{
  /* A session would otherwise attach its sources to the main loop. */
  g_autoptr (GMainContext) context = g_main_context_new ();
  GBytes *body;

  g_main_context_push_thread_default (context);
  body = send_and_read (message, max_size, seconds, cancellable, error);
  g_main_context_pop_thread_default (context);
  return body;
}
