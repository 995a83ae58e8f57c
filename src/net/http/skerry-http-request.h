#pragma once

#include "base/skerry-json-masker.h"
#include "net/http/skerry-http-drain.h"
#include "net/http/skerry-http-flow.h"

/* A request that a SkerryHttpServer has read up to its body, and owns, on the main thread. It waits for one of the
 * answers below, which do nothing once the client has left. Bodies are passed on as they come, with back-pressure. */
#define SKERRY_TYPE_HTTP_REQUEST (skerry_http_request_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHttpRequest, skerry_http_request, SKERRY, HTTP_REQUEST, GObject)

/* All may be NULL. */
typedef struct
{
  /* Answers with an error in the client's own format, rather than in plain text. */
  void (*refuse) (SkerryHttpRequest *request, guint status, const char *message, gpointer user_data);
  /* Sees the response before it is passed on, and may change it or refuse the request after all. */
  void (*respond) (SkerryHttpRequest *request, SkerryHttpHead *response, gpointer user_data);
  /* Bytes went to the server and came from it. */
  void (*count) (gsize sent, gsize received, gpointer user_data);
  /* After skerry_http_request_gather(): the body, masked, has grown. Once it is whole, this may change it. */
  void (*gather) (SkerryHttpRequest *request, GByteArray *body, gboolean is_whole, gpointer user_data);
  /* For the response's body. It may change the length only if the response has no Content-Length. */
  SkerryHttpFilter receive;
  /* The request is over, whatever the reason. */
  void (*end) (SkerryHttpRequest *request, gpointer user_data);
  /* The reused connection of skerry_http_request_forward_lasting() was closed, and the request waits for an answer
   * again. */
  void (*reconnect) (SkerryHttpRequest *request, gpointer user_data);
  GDestroyNotify destroy;
} SkerryHttpHooks;

void skerry_http_request_set_hooks (SkerryHttpRequest *self, const SkerryHttpHooks *hooks, gpointer user_data);
gpointer skerry_http_request_get_user_data (SkerryHttpRequest *self);

/* May be changed before forwarding. NULL for a connection that does not speak HTTP. */
SkerryHttpHead *skerry_http_request_get_head (SkerryHttpRequest *self);
/* Cancelled when the request is over, whatever the reason. */
GCancellable *skerry_http_request_get_cancellable (SkerryHttpRequest *self);

void skerry_http_request_reply (SkerryHttpRequest *self, SkerryHttpHead *response, const char *content_type,
                                const char *body);
/* The same, but the connection ends a byte before the length that was announced, which no client takes for a success.
 */
void skerry_http_request_reply_cut_short (SkerryHttpRequest *self, SkerryHttpHead *response, const char *content_type,
                                          const char *body);
void skerry_http_request_refuse (SkerryHttpRequest *self, guint status, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Sends the request to @server, a GSocketConnection that serves it alone, and the response back; an accepted WebSocket
 * becomes a tunnel. Without a response it refuses with 502 and @silence. */
void skerry_http_request_forward (SkerryHttpRequest *self, GIOStream *server, const char *silence);
/* Opens a GSocketConnection to a port of @host, without blocking. */
typedef GIOStream *(*SkerryHttpOpenFunc) (GObject *host, guint16 port, GError **error);
/* Like skerry_http_request_forward(), on a connection from @open that may serve other requests before and after. */
void skerry_http_request_forward_pooled (SkerryHttpRequest *self, SkerryHttpOpenFunc open, GObject *host, guint16 port,
                                         const char *silence);
/* Like skerry_http_request_forward(), and afterwards gives @server to the pool of @host and @port. Reuse a connection
 * only if skerry_http_request_can_repeat(), and with a reconnect hook. */
void skerry_http_request_forward_lasting (SkerryHttpRequest *self, GIOStream *server, gboolean is_reused, GObject *host,
                                          guint16 port, const char *silence);
/* Whether it is safe to send again, as it must be when a reused connection turns out to be closed. */
gboolean skerry_http_request_can_repeat (SkerryHttpRequest *self);
/* Accepts a CONNECT, and has @func answer the requests inside it, with the user data of this one's hooks. A client that
 * begins with TLS is served as @identity. This request lasts as long as the connection, and aborting it cuts that. */
typedef void (*SkerryHttpTunnelFunc) (SkerryHttpRequest *request, gboolean is_secure, gpointer user_data);
void skerry_http_request_serve_tunnel (SkerryHttpRequest *self, SkerryTlsIdentity *identity, SkerryHttpTunnelFunc func);
/* Accepts a CONNECT, and joins the client to @server. */
void skerry_http_request_tunnel (SkerryHttpRequest *self, GIOStream *server);

/* Whether some of the body is yet to be read. */
gboolean skerry_http_request_has_body (SkerryHttpRequest *self);

/* Keeps @secret out of the response. Call it from the respond hook. */
void skerry_http_request_mask (SkerryHttpRequest *self, const char *secret);
void skerry_http_request_mask_all (SkerryHttpRequest *self, const char *const *secrets);
/* Keeps @secrets out of the request's body, as @rule says. Call it before forwarding. The body's length changes, so one
 * of up to 1 MiB is gathered and sent with its new length, and a longer one is sent in chunks as it comes. */
void skerry_http_request_mask_body (SkerryHttpRequest *self, SkerrySecrets *secrets, SkerryJsonRule rule);
/* Reads the whole body into memory before it is forwarded, for the gather hook, which must bound it. Call it after
 * skerry_http_request_mask_body(). */
void skerry_http_request_gather (SkerryHttpRequest *self);
/* These three are for the end hook. Whether all of the request went to the server. */
gboolean skerry_http_request_was_sent (SkerryHttpRequest *self);
/* Whether the client left before the response was over. */
gboolean skerry_http_request_was_left (SkerryHttpRequest *self);
/* Takes over the server of a request that was sent and left. */
SkerryHttpDrain *skerry_http_request_read_on (SkerryHttpRequest *self, const SkerryHttpDrainFuncs *funcs,
                                              gpointer user_data);
/* Has the response wait twice: before its head and before its body, since a server may send the head long before it is
 * done. Each time @func is called with @object, and skerry_http_request_release() lets the response go on. */
typedef void (*SkerryHttpHoldFunc) (SkerryHttpRequest *request, GObject *object);
void skerry_http_request_hold_response (SkerryHttpRequest *self, SkerryHttpHoldFunc func, GObject *object);
void skerry_http_request_release (SkerryHttpRequest *self);
/* Drops the client's connection at once. */
void skerry_http_request_abort (SkerryHttpRequest *self);

/* The rest is for SkerryHttpServer. */

typedef enum
{
  SKERRY_HTTP_STALLED,
  SKERRY_HTTP_MOVED,
  SKERRY_HTTP_NEXT,  /* It is over, and the connection can take another. */
  SKERRY_HTTP_CLOSE, /* It is over, and so is the connection once its output is written. */
  SKERRY_HTTP_ENTER, /* It is a tunnel, and the next requests are inside it. */
  SKERRY_HTTP_ABORT,
} SkerryHttpProgress;

/* Takes @head. The request shares the wake function of @client. */
SkerryHttpRequest *skerry_http_request_new (SkerryHttpHead *head, SkerryBufferedStream *client);
/* Whether the request's body has a length that can be trusted. */
gboolean skerry_http_request_is_valid (SkerryHttpRequest *self);
SkerryHttpProgress skerry_http_request_move (SkerryHttpRequest *self);
/* For a tunnel that was entered. */
SkerryTlsIdentity *skerry_http_request_get_identity (SkerryHttpRequest *self);
void skerry_http_request_handle_inner (SkerryHttpRequest *self, SkerryHttpRequest *inner, gboolean is_secure);
/* Lets go of both streams, and of the caller's reference. */
void skerry_http_request_end (SkerryHttpRequest *self);
