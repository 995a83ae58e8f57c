#include "config.h"

#include "ui/ports/skerry-open-link.h"

#include <glib/gi18n.h>

#include "service/proxy/skerry-forwarder.h"
#include "service/proxy/skerry-local-link.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"

/* Such a port is this computer's inside too. */
static gboolean
is_lent (SkerrySandbox *sandbox, guint port)
{
  SkerryGuard *guard = skerry_sandbox_get_guard (sandbox);

  if (guard == NULL || skerry_sandbox_get_spec (sandbox)->network != SKERRY_NETWORK_GUARDED)
    return FALSE;

  g_autoptr (GHashTable) lent = skerry_guard_dup_lent_ports (guard);

  return g_hash_table_contains (lent, GUINT_TO_POINTER (port));
}

/* The user may have told the agent an address of the proxy, such as a preview's. */
static gboolean
is_the_proxys (SkerryProxy *proxy, const char *link, guint port)
{
  return port == skerry_proxy_get_port (proxy) && strstr (link, ".localhost:") != NULL;
}

void
skerry_open_sandbox_link (GtkWidget *widget, SkerrySandbox *sandbox, const char *link)
{
  SkerryService *service = skerry_service_get_default ();
  SkerryProxy *proxy = skerry_service_get_proxy (service);
  guint port = skerry_local_link_get_port (link);

  if (port == 0 || is_lent (sandbox, port) || is_the_proxys (proxy, link, port))
    {
      skerry_open_uri (widget, link);
      return;
    }

  g_autofree char *forwarded = skerry_forwarder_dup_url (skerry_service_get_forwarder (service), sandbox, port);
  g_autofree char *preview = skerry_proxy_dup_preview_url (proxy, sandbox, port);
  g_autofree char *address = skerry_local_link_move (link, forwarded ?: preview);
  g_autofree char *needs_forward =
      g_strdup_printf (_ ("A preview cannot use HTTPS. Forward port %u in the Info tab, then open the link again."),
                       port);

  if (forwarded == NULL && g_str_has_prefix (address, "https:"))
    skerry_show_failure (widget, _ ("Could Not Open the Preview"), needs_forward);
  else if (forwarded == NULL && !skerry_proxy_get_listening (proxy))
    skerry_show_failure (widget, _ ("Could Not Open the Preview"), skerry_proxy_get_problem (proxy));
  else
    skerry_open_uri (widget, address);
}
