#include "config.h"

#include "service/proxy/skerry-virtual-host.h"

#include "base/skerry-error.h"
#include "gateway/guard/skerry-address.h"
#include "gateway/guard/skerry-host-pattern.h"

#include <glib/gi18n.h>

void
skerry_virtual_host_clear (SkerryVirtualHost *self)
{
  g_clear_pointer (&self->owner, g_free);
}

static gboolean
has_field (const SkerryHttpHead *request, const char *name, const char *value)
{
  return g_strcmp0 (skerry_http_head_get (request, name), value) == 0;
}

gboolean
skerry_proxy_is_navigation (const SkerryHttpHead *request)
{
  const char *accepted = skerry_http_head_get (request, "Accept");

  if (!g_str_equal (request->method, "GET"))
    return FALSE;
  if (skerry_http_head_get (request, "Sec-Fetch-Dest") != NULL)
    return has_field (request, "Sec-Fetch-Dest", "document");
  return accepted != NULL && g_str_has_prefix (accepted, "text/html");
}

static gboolean
parse_host (SkerryVirtualHost *self, const char *authority)
{
  /* The port is not compared: the user's own tunnel may change it, and DNS rebinding affects only the name. */
  g_autofree char *host = skerry_host_parse (authority, &(guint16){ 0 });

  if (host == NULL || !skerry_host_is_loopback (host))
    return FALSE;
  if (!g_str_has_suffix (host, "." SKERRY_PROXY_DOMAIN))
    return TRUE;

  /* A sandbox's name may have dots in it. */
  g_autofree char *rest = g_strndup (host, strlen (host) - strlen ("." SKERRY_PROXY_DOMAIN));
  char *after_digits = rest + strspn (rest, G_CSET_DIGITS);
  gboolean has_port = *after_digits == '.';
  guint64 port = 0;

  if (has_port)
    *after_digits = '\0';
  if (has_port && !g_ascii_string_to_unsigned (rest, 10, 1, G_MAXUINT16, &port, NULL))
    return FALSE;
  *self = (SkerryVirtualHost){ g_strdup (has_port ? after_digits + 1 : rest), port };
  return TRUE;
}

char *
skerry_virtual_host_format_url (const char *owner, guint preview_port, guint proxy_port)
{
  g_autofree char *wanted = g_strdup_printf ("%u.%s." SKERRY_PROXY_DOMAIN, preview_port, owner);
  g_autofree char *host = skerry_host_parse (wanted, &(guint16){ 0 });

  return g_strcmp0 (host, wanted) == 0 ? g_strdup_printf ("http://%s:%u/", host, proxy_port) : NULL;
}

static gboolean
is_from_own_origin (const SkerryHttpHead *request, const char *authority)
{
  g_autofree char *own = g_strconcat ("http://", authority, NULL);
  const char *origin = skerry_http_head_get (request, "Origin");

  if (origin != NULL)
    return skerry_http_head_count (request, "Origin") == 1 && g_ascii_strcasecmp (origin, own) == 0;

  /* Images, scripts and frames are fetched without an Origin. A link from elsewhere may still open the page. */
  return (!has_field (request, "Sec-Fetch-Site", "cross-site") &&
          !has_field (request, "Sec-Fetch-Site", "same-site")) ||
         skerry_proxy_is_navigation (request);
}

gboolean
skerry_virtual_host_parse (SkerryVirtualHost *self, const SkerryHttpHead *request, GError **error)
{
  const char *authority = skerry_http_head_get (request, "Host");

  if (skerry_http_head_count (request, "Host") != 1 || request->target[0] != '/' || !parse_host (self, authority))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Skerry’s proxy answers only for localhost."));
  if (!is_from_own_origin (request, authority))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Skerry’s proxy takes no requests from other web pages."));
  return TRUE;
}
