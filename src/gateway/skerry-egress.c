#include "config.h"

#include "gateway/skerry-egress.h"

#include "base/skerry-error.h"
#include "gateway/skerry-dial.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

typedef struct
{
  SkerryHttpRequest *request; /* It owns the passage. */
  SkerryGuard *guard;
  SkerryHostVisit *visit;
  const char *host;
  guint16 port;
  char *path;
  char *sandbox_id;
  SkerryVerdict verdict;
  GList *addresses;
  gulong changed_handler;
} Passage;

static void
passage_free (gpointer data)
{
  Passage *passage = data;

  g_clear_signal_handler (&passage->changed_handler, passage->guard);
  g_object_unref (passage->guard);
  g_object_unref (passage->visit);
  g_free (passage->path);
  g_free (passage->sandbox_id);
  g_resolver_free_addresses (passage->addresses);
  g_free (passage);
}

static void
count_bytes (gsize sent, gsize received, gpointer user_data)
{
  skerry_host_visit_add_bytes (((Passage *) user_data)->visit, sent, received);
}

/* Many programs show no more of a proxy's refusal than its first line. */
static void
refuse_with_reason (SkerryHttpRequest *request, guint status, const char *message, gpointer user_data)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (status);
  g_autofree char *body = g_strconcat (message, "\n", NULL);

  g_free (response->reason);
  response->reason = g_strdelimit (g_str_to_ascii (message, "C"), "\r\n", ' ');
  skerry_http_request_reply (request, response, "text/plain; charset=utf-8", body);
}

static void
refuse (Passage *passage, SkerryVerdict verdict)
{
  const char *title = skerry_host_visit_get_title (passage->visit);

  if (verdict == SKERRY_VERDICT_DENIED)
    skerry_http_request_refuse (passage->request, SOUP_STATUS_FORBIDDEN,
                                _ ("Skerry’s network guard blocked %s: the user denied this host."), title);
  else if (verdict == SKERRY_VERDICT_PRIVATE)
    skerry_http_request_refuse (
        passage->request, SOUP_STATUS_FORBIDDEN,
        _ ("Skerry’s network guard blocked %s: it is a private address. The user can allow that "
           "address and port in the sandbox’s Network tab."),
        title);
  else
    skerry_http_request_refuse (
        passage->request, SOUP_STATUS_FORBIDDEN,
        _ ("Skerry’s network guard blocked %s: the user has not allowed this host yet. Ask them "
           "to allow it in the sandbox’s Network tab, then try again."),
        title);
}

static void
guard_changed_cb (SkerryGuard *guard, gpointer user_data)
{
  Passage *passage = user_data;
  SkerryHostRule *rule = skerry_guard_match (guard, passage->host, passage->port);
  gboolean allowed = rule != NULL ? skerry_host_rule_get_allow (rule) : passage->verdict == SKERRY_VERDICT_ALLOWED_ONCE;

  for (GList *item = passage->addresses; item != NULL && allowed; item = item->next)
    allowed = skerry_guard_allows_address (guard, item->data, passage->port);
  if (!allowed)
    skerry_http_request_abort (passage->request);
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = skerry_http_request_get_user_data (request);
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
resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = skerry_http_request_get_user_data (request);
  g_autolist (GInetAddress) found = g_resolver_lookup_by_name_finish (G_RESOLVER (source), result, NULL);

  for (GList *item = found; item != NULL; item = item->next)
    if (skerry_guard_allows_address (passage->guard, item->data, passage->port))
      passage->addresses = g_list_append (passage->addresses, g_object_ref (item->data));

  if (found != NULL && passage->addresses == NULL)
    {
      g_autofree char *address = g_inet_address_to_string (found->data);

      skerry_guard_note_private (passage->guard, passage->sandbox_id, passage->visit, address);
      refuse (passage, SKERRY_VERDICT_PRIVATE);
      return;
    }

  /* A name that is not found here may still be known to the user's proxy. */
  skerry_dial_checked_async (passage->path != NULL ? SKERRY_DIAL_HTTP : SKERRY_DIAL_TUNNEL, passage->host,
                             passage->port, passage->addresses, skerry_http_request_get_cancellable (request),
                             connected_cb, g_object_ref (request));
}

static void
admitted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Passage *passage = skerry_http_request_get_user_data (request);
  g_autoptr (GResolver) resolver = g_resolver_get_default ();

  passage->verdict = skerry_guard_admit_finish (passage->guard, result);
  if (passage->verdict != SKERRY_VERDICT_ALLOWED && passage->verdict != SKERRY_VERDICT_ALLOWED_ONCE)
    {
      refuse (passage, passage->verdict);
      return;
    }

  passage->changed_handler = g_signal_connect (passage->guard, "changed", G_CALLBACK (guard_changed_cb), passage);
  /* Resolve only after the host is allowed: a DNS query can exfiltrate data. */
  g_resolver_lookup_by_name_async (resolver, passage->host, skerry_http_request_get_cancellable (request), resolved_cb,
                                   g_object_ref (request));
}

void
skerry_egress_serve (SkerryHttpRequest *request, SkerryGuard *guard, const char *sandbox_id, const char *host,
                     guint16 port, const char *path)
{
  static const SkerryHttpHooks hooks = { .refuse = refuse_with_reason, .count = count_bytes, .destroy = passage_free };
  SkerryHostVisit *visit = g_object_ref (skerry_guard_visit (guard, host, port));
  Passage *passage = g_new (Passage, 1);

  *passage = (Passage){ request,         g_object_ref (guard), visit, skerry_host_visit_get_host (visit), port,
                        g_strdup (path), g_strdup (sandbox_id) };
  skerry_http_request_set_hooks (request, &hooks, passage);
  skerry_guard_admit_async (guard, sandbox_id, visit, skerry_http_request_get_cancellable (request), admitted_cb,
                            g_object_ref (request));
}
