#include "config.h"

#include "gateway/skerry-egress.h"

#include "base/skerry-error.h"
#include "gateway/skerry-dial.h"
#include "gateway/skerry-name-cache.h"
#include "gateway/skerry-refusal.h"
#include "gateway/tls/skerry-authority.h"
#include "gateway/tls/skerry-inspection.h"
#include "relay/skerry-relay-exec-ops.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#define PASSAGE_KEY "skerry-passage"
#define STATUS_MISDIRECTED 421

struct _SkerryEgress
{
  GObject parent_instance;

  SkerryGuard *guard;
  char *sandbox_id;
  gboolean is_open;
  SkerryNameCache *names;
  SkerryAuthority *authority; /* NULL until it is needed. */
};

/* A plain request or a tunnel, which owns it. */
typedef struct
{
  SkerryEgress *egress;
  SkerryGuard *guard;
  SkerryHostVisit *visit;
  const char *host;
  guint16 port;
  char *path;
  SkerryVerdict verdict;
  GList *addresses;
  gboolean allows_uploads;
  gboolean is_read; /* The gateway reads the requests in it. */
  char *refusal;    /* What it answers to those, if the host is refused. */
} Passage;

G_DEFINE_FINAL_TYPE (SkerryEgress, skerry_egress, G_TYPE_OBJECT)

static void
skerry_egress_finalize (GObject *object)
{
  SkerryEgress *self = SKERRY_EGRESS (object);

  g_object_unref (self->guard);
  g_free (self->sandbox_id);
  skerry_name_cache_free (self->names);
  g_clear_object (&self->authority);
  G_OBJECT_CLASS (skerry_egress_parent_class)->finalize (object);
}

static void
skerry_egress_class_init (SkerryEgressClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_egress_finalize;
}

static void
skerry_egress_init (SkerryEgress *self)
{
  self->names = skerry_name_cache_new ();
}

SkerryEgress *
skerry_egress_new (SkerryGuard *guard, const char *sandbox_id)
{
  SkerryEgress *self = g_object_new (SKERRY_TYPE_EGRESS, NULL);

  self->guard = g_object_ref (guard);
  self->sandbox_id = g_strdup (sandbox_id);
  return self;
}

void
skerry_egress_configure (SkerryEgress *self, gboolean is_open)
{
  self->is_open = is_open;
  /* A command sandbox that was removed and made again has a new one. */
  g_clear_object (&self->authority);
}

static void
passage_free (gpointer data)
{
  Passage *passage = data;

  g_object_unref (passage->egress);
  g_object_unref (passage->visit);
  g_free (passage->path);
  g_resolver_free_addresses (passage->addresses);
  g_free (passage->refusal);
  g_free (passage);
}

static Passage *
get_passage (SkerryHttpRequest *request)
{
  return g_object_get_data (G_OBJECT (request), PASSAGE_KEY);
}

static void
count_bytes (gsize sent, gsize received, gpointer user_data)
{
  skerry_host_visit_add_bytes (((Passage *) user_data)->visit, sent, received);
}

static gboolean
has_token (Passage *passage)
{
  return skerry_guard_has_token (passage->guard, passage->host, passage->port);
}

static void
inspect (SkerryHttpRequest *request, Passage *passage, const char *target, gboolean is_secure)
{
  SkerryDestination destination = {
    .guard = passage->guard,
    .sandbox_id = passage->egress->sandbox_id,
    .visit = passage->visit,
    .addresses = passage->addresses,
    .tokens = skerry_guard_get_tokens (passage->guard),
    .allows_uploads = passage->allows_uploads,
  };

  /* Such a host may be at a private address, which is safe only while it proves who it is. */
  if (!is_secure && has_token (passage))
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("Skerry has a token for %s, and sends it only over HTTPS. Use an https:// address."),
                                skerry_host_visit_get_title (passage->visit));
  else
    skerry_inspection_serve (request, &destination, target, is_secure);
}

/* One server may have many sites, of which only this one is allowed. */
static gboolean
is_for_host (const SkerryHttpHead *head, Passage *passage)
{
  const char *named = skerry_http_head_get (head, "Host");
  guint16 port = passage->port;
  g_autofree char *host = named != NULL ? skerry_host_parse (named, &port) : g_strdup (passage->host);

  return head->target[0] == '/' && !g_str_equal (head->method, "CONNECT") &&
         skerry_http_head_count (head, "Host") <= 1 && g_strcmp0 (host, passage->host) == 0 && port == passage->port;
}

static void
serve_inside (SkerryHttpRequest *request, gboolean is_secure, gpointer user_data)
{
  static const SkerryHttpHooks hooks = { .refuse = skerry_refusal_send };
  Passage *passage = user_data;
  SkerryHttpHead *head = skerry_http_request_get_head (request);

  skerry_http_request_set_hooks (request, &hooks, NULL);
  passage->allows_uploads |= skerry_guard_allows_uploads (passage->guard, passage->visit);
  if (passage->refusal != NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", passage->refusal);
  else if (!is_for_host (head, passage))
    skerry_http_request_refuse (request, STATUS_MISDIRECTED, _ ("This connection takes only requests for %s."),
                                skerry_host_visit_get_title (passage->visit));
  else
    inspect (request, passage, head->target, is_secure);
}

/* Takes @error. */
static void
enter_tunnel (SkerryHttpRequest *request, SkerryAuthority *authority, GError *error)
{
  Passage *passage = get_passage (request);
  SkerryTlsIdentity *identity = authority != NULL ? skerry_authority_issue (authority, passage->host, &error) : NULL;

  if (identity != NULL)
    skerry_http_request_serve_tunnel (request, identity, serve_inside);
  else if (passage->refusal != NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", passage->refusal);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
  g_clear_error (&error);
}

static void
authority_opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  SkerryEgress *self = get_passage (request)->egress;
  GError *error = NULL;
  g_autoptr (SkerryAuthority) authority = skerry_authority_open_finish (result, &error);

  if (self->authority == NULL)
    g_set_object (&self->authority, authority);
  enter_tunnel (request, authority != NULL ? self->authority : NULL, error);
}

static void
read_tunnel (SkerryHttpRequest *request, Passage *passage)
{
  SkerryEgress *self = passage->egress;

  if (self->authority != NULL)
    enter_tunnel (request, self->authority, NULL);
  else
    skerry_authority_open_async (self->sandbox_id, skerry_http_request_get_cancellable (request), authority_opened_cb,
                                 g_object_ref (request));
}

static gboolean
is_connect (SkerryHttpRequest *request, Passage *passage)
{
  return passage->path == NULL && skerry_http_request_get_head (request) != NULL;
}

/* For ssh, which the gateway cannot read. A program that only claims this gains
 * nothing, since it needs a host that it may upload to and gets no token. */
static gboolean
is_unreadable (SkerryHttpRequest *request, Passage *passage)
{
  return is_connect (request, passage) &&
         g_strcmp0 (skerry_http_head_get (skerry_http_request_get_head (request), "User-Agent"), SKERRY_TUNNEL_AGENT) ==
             0;
}

static void
refuse (SkerryHttpRequest *request, Passage *passage, SkerryVerdict verdict)
{
  passage->refusal = skerry_refusal_describe (passage->visit, verdict);
  if (is_connect (request, passage) && skerry_refusal_would_be_hidden (skerry_http_request_get_head (request)))
    read_tunnel (request, passage);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, "%s", passage->refusal);
}

/* The user named a host that has a token, and it gets nothing until its certificate is checked. */
static gboolean
allows_address (Passage *passage, GInetAddress *address)
{
  g_autofree char *text = g_inet_address_to_string (address);

  if (skerry_guard_allows_address (passage->guard, address, passage->port))
    return TRUE;

  SkerryHostRule *rule = skerry_guard_match (passage->guard, text, passage->port);

  return passage->is_read && has_token (passage) && (rule == NULL || skerry_host_rule_get_allow (rule));
}

static gboolean
is_still_allowed (Passage *passage)
{
  SkerryHostRule *rule = skerry_guard_match (passage->guard, passage->host, passage->port);

  if (passage->egress->is_open)
    return TRUE;
  if (rule != NULL && !skerry_host_rule_get_allow (rule))
    return FALSE;
  if (passage->verdict == SKERRY_VERDICT_ALLOWED_ONCE)
    return TRUE;
  if (passage->allows_uploads)
    return skerry_guard_allows_uploads (passage->guard, passage->visit);
  return rule != NULL || has_token (passage);
}

static void
guard_changed_cb (SkerryHttpRequest *request)
{
  Passage *passage = get_passage (request);
  /* A client that keeps an unread tunnel would never get a new token. */
  gboolean allowed = is_still_allowed (passage) && (passage->is_read || !is_connect (request, passage) ||
                                                    !has_token (passage) || is_unreadable (request, passage));

  for (GList *item = passage->addresses; item != NULL && allowed; item = item->next)
    allowed = allows_address (passage, item->data);
  if (!allowed && passage->refusal == NULL)
    skerry_http_request_abort (request);
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = get_passage (request);
  const char *title = skerry_host_visit_get_title (passage->visit);
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) server = skerry_dial_finish (result, &error);

  if (skerry_is_cancelled (error))
    return;
  if (server == NULL)
    {
      g_debug ("Could not reach %s: %s", title, error->message);
      skerry_host_visit_set_verdict (passage->visit, SKERRY_VERDICT_UNREACHABLE);
      skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("Could not reach %s: %s"), title,
                                  error->message);
    }
  else if (passage->path == NULL)
    skerry_http_request_tunnel (request, server);
  else
    {
      g_autofree char *silence = g_strdup_printf (_ ("%s gave no answer."), title);

      skerry_dial_address_request (result, skerry_http_request_get_head (request), passage->path);
      skerry_http_request_forward (request, server, silence);
    }
}

static void
go_to (SkerryHttpRequest *request, Passage *passage, GList *found)
{
  for (GList *item = found; item != NULL; item = item->next)
    if (allows_address (passage, item->data))
      passage->addresses = g_list_append (passage->addresses, g_object_ref (item->data));

  /* A name that is not found here may still be known to the user's proxy, so only one that is found can be private. */
  if (found != NULL && passage->addresses == NULL)
    {
      g_autofree char *address = g_inet_address_to_string (found->data);

      skerry_guard_note_private (passage->guard, passage->egress->sandbox_id, passage->visit, address);
      refuse (request, passage, SKERRY_VERDICT_PRIVATE);
    }
  else if (passage->is_read && passage->path != NULL)
    inspect (request, passage, passage->path, FALSE);
  else if (passage->is_read)
    read_tunnel (request, passage);
  else
    skerry_dial_checked_async (passage->path != NULL ? SKERRY_DIAL_HTTP : SKERRY_DIAL_TUNNEL, passage->host,
                               passage->port, passage->addresses, skerry_http_request_get_cancellable (request),
                               connected_cb, g_object_ref (request));
}

static void
resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = get_passage (request);
  g_autolist (GInetAddress) found = g_resolver_lookup_by_name_finish (G_RESOLVER (source), result, NULL);

  skerry_name_cache_put (passage->egress->names, passage->host, found, g_get_monotonic_time ());
  go_to (request, passage, found);
}

static void
resolve (SkerryHttpRequest *request, Passage *passage)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();

  passage->allows_uploads = passage->egress->is_open || skerry_guard_allows_uploads (passage->guard, passage->visit);
  if (skerry_http_request_get_head (request) == NULL && !passage->allows_uploads)
    {
      /* The rule that lent this port is gone, and what it speaks cannot be read. */
      skerry_http_request_abort (request);
      return;
    }
  if (is_unreadable (request, passage) && !passage->allows_uploads)
    {
      skerry_guard_note_upload (passage->guard, passage->egress->sandbox_id, passage->visit);
      refuse (request, passage, SKERRY_VERDICT_UPLOAD_REFUSED);
      return;
    }
  passage->is_read = skerry_http_request_get_head (request) != NULL && !is_unreadable (request, passage) &&
                     (!passage->allows_uploads || has_token (passage));
  g_signal_connect_object (passage->guard, "changed", G_CALLBACK (guard_changed_cb), request, G_CONNECT_SWAPPED);

  GList *known = skerry_name_cache_get (passage->egress->names, passage->host, g_get_monotonic_time ());

  if (known != NULL)
    go_to (request, passage, known);
  else
    g_resolver_lookup_by_name_async (resolver, passage->host, skerry_http_request_get_cancellable (request),
                                     resolved_cb, g_object_ref (request));
}

static void
admitted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = get_passage (request);

  passage->verdict = skerry_guard_admit_finish (passage->guard, result);
  /* Resolve only after the host is allowed: a DNS query can exfiltrate data. */
  if (passage->verdict == SKERRY_VERDICT_ALLOWED || passage->verdict == SKERRY_VERDICT_ALLOWED_ONCE)
    resolve (request, passage);
  else
    refuse (request, passage, passage->verdict);
}

void
skerry_egress_serve (SkerryEgress *self, SkerryHttpRequest *request, const char *host, guint16 port, const char *path)
{
  static const SkerryHttpHooks hooks = { .refuse = skerry_refusal_send, .count = count_bytes };
  SkerryHostVisit *visit = g_object_ref (skerry_guard_visit (self->guard, host, port));
  Passage *passage = g_new (Passage, 1);

  *passage =
      (Passage){ g_object_ref (self), self->guard, visit, skerry_host_visit_get_host (visit), port, g_strdup (path) };
  g_object_set_data_full (G_OBJECT (request), PASSAGE_KEY, passage, passage_free);
  skerry_http_request_set_hooks (request, &hooks, passage);
  if (self->is_open)
    {
      skerry_host_visit_set_verdict (visit, SKERRY_VERDICT_ALLOWED);
      resolve (request, passage);
    }
  else
    skerry_guard_admit_async (self->guard, self->sandbox_id, visit, skerry_http_request_get_cancellable (request),
                              admitted_cb, g_object_ref (request));
}
