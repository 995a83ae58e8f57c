#include "service/proxy/skerry-local-link.h"

#include "gateway/guard/skerry-address.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "runtime/skerry-group-spec.h"

#define AS_WRITTEN (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

guint
skerry_local_link_get_port (const char *link)
{
  /* Servers that listen on all addresses print one of the first two. */
  static const char *const own_names[] = { "0.0.0.0", "::", SKERRY_HOST_NAME, NULL };
  g_autoptr (GUri) uri = g_uri_parse (link, AS_WRITTEN, NULL);
  g_autofree char *host =
      uri != NULL && g_uri_get_host (uri) != NULL ? skerry_host_parse (g_uri_get_host (uri), &(guint16){ 0 }) : NULL;

  if (host == NULL || (!skerry_host_is_loopback (host) && !g_strv_contains (own_names, host)))
    return 0;
  if (g_uri_get_port (uri) >= 0)
    return g_uri_get_port (uri);
  return g_str_equal (g_uri_get_scheme (uri), "https") ? SKERRY_HTTPS_PORT : SKERRY_HTTP_PORT;
}

char *
skerry_local_link_move (const char *link, const char *base)
{
  g_autoptr (GUri) uri = g_uri_parse (link, AS_WRITTEN, NULL);
  g_autoptr (GUri) place = g_uri_parse (base, AS_WRITTEN, NULL);

  g_return_val_if_fail (uri != NULL && place != NULL, NULL);

  /* A user name is dropped: a browser may read a part of it as the host. */
  return g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, g_uri_get_host (place), g_uri_get_port (place),
                     *g_uri_get_path (uri) != '\0' ? g_uri_get_path (uri) : "/", g_uri_get_query (uri),
                     g_uri_get_fragment (uri));
}
