#include "service/skerry-shared-types.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <gio/gunixsocketaddress.h>
#include <libsecret/secret.h>
#include <libsoup/soup.h>

#include "runtime/skerry-runtime-connect.h"

void
skerry_shared_types_prepare (void)
{
  /* Their class initialisers register what their properties and signals need in turn. */
  const GType types[] = {
    G_TYPE_CANCELLABLE,
    G_TYPE_CONVERTER_INPUT_STREAM,
    G_TYPE_DATA_INPUT_STREAM,
    G_TYPE_DBUS_CONNECTION,
    G_TYPE_FILE_INFO,
    G_TYPE_FILE_INPUT_STREAM,
    G_TYPE_INET_SOCKET_ADDRESS,
    G_TYPE_MEMORY_INPUT_STREAM,
    G_TYPE_MEMORY_OUTPUT_STREAM,
    G_TYPE_NETWORK_ADDRESS,
    G_TYPE_PROXY_ADDRESS,
    G_TYPE_PROXY_ADDRESS_ENUMERATOR,
    G_TYPE_RESOLVER,
    G_TYPE_SOCKET,
    G_TYPE_SOCKET_CLIENT,
    G_TYPE_SUBPROCESS,
    G_TYPE_SUBPROCESS_LAUNCHER,
    G_TYPE_TASK,
    G_TYPE_TCP_CONNECTION,
    G_TYPE_TLS_CONNECTION,
    G_TYPE_UNIX_CONNECTION,
    G_TYPE_UNIX_INPUT_STREAM,
    G_TYPE_UNIX_OUTPUT_STREAM,
    G_TYPE_UNIX_SOCKET_ADDRESS,
    JSON_TYPE_PARSER,
    JSON_TYPE_GENERATOR,
    SECRET_TYPE_COLLECTION,
    SECRET_TYPE_ITEM,
    SECRET_TYPE_SERVICE,
    SOUP_TYPE_MESSAGE,
    SOUP_TYPE_SESSION,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    g_type_class_unref (g_type_class_ref (types[i]));

  skerry_runtime_prepare_types ();

  /* Libraries keep some of their types private, until first use. */
  g_object_unref (soup_session_new_with_options ("proxy-resolver", NULL, NULL));
}
