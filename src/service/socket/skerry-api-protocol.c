#include "config.h"

#include "service/socket/skerry-api-protocol.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"

G_DEFINE_QUARK (SkerryApiError, skerry_api_error)

char *
skerry_core_path (SkerryCoreFolder folder, const char *name)
{
  if (folder == SKERRY_CORE_FOLDER_RUNTIME)
    return skerry_runtime_path (name, NULL);
  return skerry_data_path ("run", name, NULL);
}

GSocketAddress *
skerry_api_address_new (SkerryCoreFolder folder, GError **error)
{
  g_autofree char *path = skerry_core_path (folder, "api.sock");

  /* GIO would truncate the path silently. */
  if (strlen (path) < sizeof ((struct sockaddr_un){ 0 }).sun_path)
    return g_unix_socket_address_new (path);

  if (folder == SKERRY_CORE_FOLDER_RUNTIME)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is too long for a socket; shorten XDG_RUNTIME_DIR"), path);
  else
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is too long for a socket"), path);
  return NULL;
}

gboolean
skerry_api_peer_is_user (GSocketConnection *connection)
{
  g_autoptr (GCredentials) peer = g_socket_get_credentials (g_socket_connection_get_socket (connection), NULL);

  return peer != NULL && g_credentials_get_unix_user (peer, NULL) == geteuid ();
}

GString *
skerry_api_encode (JsonNode *node, gboolean pretty)
{
  g_autofree char *printed = json_to_string (node, pretty);
  g_autofree char *valid = g_utf8_make_valid (printed, -1);
  GString *encoded = g_string_sized_new (strlen (valid) + 1);

  /* JSON-GLib leaves U+001F as it is, which is not JSON, and the C1 controls, which a terminal would obey. */
  for (const guchar *c = (const guchar *) valid; *c != '\0'; c++)
    {
      if (c[0] == 0xc2 && c[1] < 0xa0)
        g_string_append_printf (encoded, "\\u%04x", *++c);
      else if (*c == 0x1f || *c == 0x7f)
        g_string_append_printf (encoded, "\\u%04x", *c);
      else
        g_string_append_c (encoded, *c);
    }
  return g_string_append_c (encoded, '\n');
}
