#include "config.h"

#include "service/socket/skerry-api-socket.h"

#include <errno.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct _SkerryApiSocket
{
  char *path;
  struct stat identity;
};

static GSocket *
new_socket (GError **error)
{
  return g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);
}

static void
remove_socket (const char *path)
{
  if (unlink (path) != 0 && errno != ENOENT)
    g_message ("Could not remove %s: %s", path, g_strerror (errno));
}

static gboolean
is_stale (GSocketAddress *address, const char *path)
{
  g_autoptr (GSocket) probe = new_socket (NULL);
  g_autoptr (GError) error = NULL;
  struct stat file;

  if (probe == NULL || lstat (path, &file) != 0 || !S_ISSOCK (file.st_mode))
    return FALSE;

  g_socket_set_blocking (probe, FALSE);
  g_socket_connect (probe, address, NULL, &error);
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED);
}

SkerryApiSocket *
skerry_api_socket_open (GSocketListener *listener, GSocketAddress *address, GError **error)
{
  const char *path = g_unix_socket_address_get_path (G_UNIX_SOCKET_ADDRESS (address));
  g_autoptr (GSocket) socket = new_socket (error);

  if (socket == NULL)
    return NULL;
  if (is_stale (address, path))
    remove_socket (path);

  /* bind() gives the file the socket's mode, so others can never connect. */
  fchmod (g_socket_get_fd (socket), S_IRUSR | S_IWUSR);
  g_socket_set_listen_backlog (socket, SOMAXCONN);
  if (!g_socket_bind (socket, address, FALSE, error) || !g_socket_listen (socket, error) ||
      !g_socket_listener_add_socket (listener, socket, NULL, error))
    {
      g_prefix_error (error, _ ("Could not listen on “%s”: "), path);
      return NULL;
    }

  SkerryApiSocket *self = g_new0 (SkerryApiSocket, 1);

  self->path = g_strdup (path);
  lstat (path, &self->identity);
  g_debug ("Listening on %s", path);
  return self;
}

void
skerry_api_socket_close (SkerryApiSocket *self)
{
  struct stat file;

  if (lstat (self->path, &file) == 0 && file.st_dev == self->identity.st_dev && file.st_ino == self->identity.st_ino)
    remove_socket (self->path);
  g_free (self->path);
  g_free (self);
}
