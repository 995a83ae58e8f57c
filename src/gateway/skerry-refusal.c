#include "config.h"

#include "gateway/skerry-refusal.h"

#include <glib/gi18n.h>

char *
skerry_refusal_describe (SkerryHostVisit *visit, SkerryVerdict verdict)
{
  const char *title = skerry_host_visit_get_title (visit);

  switch (verdict)
    {
    case SKERRY_VERDICT_DENIED:
      return g_strdup_printf (_ ("Skerry’s network guard blocked %s: the user denied this host."), title);
    case SKERRY_VERDICT_PRIVATE:
      return g_strdup_printf (_ ("Skerry’s network guard blocked %s: it is a private address. The user can allow that "
                                 "address and port in the sandbox’s Network tab."),
                              title);
    case SKERRY_VERDICT_UPLOAD_REFUSED:
      return g_strdup_printf (_ ("Skerry’s network guard blocked a request to %s: this host is allowed for downloads "
                                 "only. To send anything else, ask the user to allow it in the sandbox’s Network tab."),
                              title);
    default:
      return g_strdup_printf (_ ("Skerry’s network guard blocked %s: the user has not allowed this host yet. Ask them "
                                 "to allow it in the sandbox’s Network tab, then try again."),
                              title);
    }
}

void
skerry_refusal_set_reason (SkerryHttpHead *response, const char *message)
{
  g_free (response->reason);
  response->reason = g_strdelimit (g_str_to_ascii (message, "C"), "\r\n", ' ');
}

void
skerry_refusal_send (SkerryHttpRequest *request, guint status, const char *message, gpointer unused)
{
  static const char type[] = "text/plain; charset=utf-8";
  const SkerryHttpHead *head = skerry_http_request_get_head (request);
  const char *program = head != NULL ? skerry_http_head_get (head, "User-Agent") : NULL;
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (status);
  g_autofree char *body = g_strconcat (message, "\n", NULL);

  skerry_refusal_set_reason (response, message);
  /* A tunnel is judged once, so the next attempt needs a new one. */
  if (head != NULL && head->target[0] == '/')
    skerry_http_head_set (response, "Connection", "close");
  /* Without --fail, curl takes any whole answer for a success. */
  if (program != NULL && g_str_has_prefix (program, "curl/") && !g_str_equal (head->method, "CONNECT"))
    skerry_http_request_reply_cut_short (request, response, type, body);
  else
    skerry_http_request_reply (request, response, type, body);
}

/* libcurl, Node and Bun send Proxy-Connection, and report a refused CONNECT by its number at most. Python and Go do not
 * send it, and show the first line, whereas pip would take a 403 inside the tunnel for a package that does not exist.
 */
gboolean
skerry_refusal_would_be_hidden (const SkerryHttpHead *head)
{
  return head->had_proxy_connection;
}
