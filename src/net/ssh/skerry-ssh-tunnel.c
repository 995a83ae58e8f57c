#include "net/ssh/skerry-ssh-tunnel.h"

#include <gio/gunixsocketaddress.h>

#include "net/ssh/skerry-ssh-process.h"
#include "net/ssh/skerry-ssh.h"

#define DIAL_SCRIPT                                     \
  "[ -z \"$1\" ] || export DOCKER_HOST=\"unix://$1\"\n" \
  "exec docker system dial-stdio 2>/dev/null"

struct _SkerrySshTunnel
{
  GSocketAddress *entrance;

  /* Only when dialling. */
  SkerrySsh *ssh;
  char *socket;
  char *name;
  GSocket *listener;
  GCancellable *closing;
  GThread *acceptor;
};

typedef struct
{
  SkerrySsh *ssh;
  char *socket;
  GSocketConnection *client;
  GSubprocess *process;
} Call;

static SkerrySshTunnel *
tunnel_new (const char *name)
{
  SkerrySshTunnel *self = g_new0 (SkerrySshTunnel, 1);
  g_autofree char *path = skerry_ssh_socket_path (name);

  self->entrance = g_unix_socket_address_new (path);
  return self;
}

SkerrySshTunnel *
skerry_ssh_tunnel_forward (SkerrySsh *ssh, const char *socket, GCancellable *cancellable, GError **error)
{
  g_autofree char *control = skerry_ssh_dup_control (ssh, cancellable, error);

  if (control == NULL)
    return NULL;

  /* Repeating a forwarding is harmless. The user's configuration is not read, or its forwardings would be made too. */
  g_autofree char *name = g_strdup_printf ("%s.%x", control, g_str_hash (socket));
  g_autofree char *route = g_strdup_printf ("./%s:%s", name, socket);
  const char *options[] = { "-F",      "/dev/null", "-S",  control, "-O",
                            "forward", "-L",        route, "-o",    "ClearAllForwardings=no",
                            NULL };
  g_autoptr (GSubprocess) request =
      skerry_ssh_process_start (skerry_ssh_get_address (ssh), options, NULL,
                                G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, error);

  return request != NULL && g_subprocess_wait_check (request, cancellable, error) ? tunnel_new (name) : NULL;
}

static gpointer
send_requests (gpointer data)
{
  Call *call = data;

  g_output_stream_splice (g_subprocess_get_stdin_pipe (call->process),
                          g_io_stream_get_input_stream (G_IO_STREAM (call->client)),
                          G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, NULL);
  return NULL;
}

static gpointer
serve_call (gpointer data)
{
  g_autofree Call *call = data;

  call->process = skerry_ssh_start (call->ssh, DIAL_SCRIPT, (const char *[]){ call->socket, NULL }, NULL, NULL);
  g_clear_object (&call->ssh);
  if (call->process != NULL)
    {
      GThread *sender = g_thread_new ("skerry-dial", send_requests, call);

      g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (call->client)),
                              g_subprocess_get_stdout_pipe (call->process), G_OUTPUT_STREAM_SPLICE_NONE, NULL, NULL);
      g_socket_shutdown (g_socket_connection_get_socket (call->client), TRUE, TRUE, NULL);
      g_subprocess_force_exit (call->process);
      g_thread_join (sender);
      g_object_unref (call->process);
    }
  g_object_unref (call->client);
  g_free (call->socket);
  return NULL;
}

static gpointer
accept_calls (gpointer data)
{
  SkerrySshTunnel *self = data;
  GSocket *client;

  while ((client = g_socket_accept (self->listener, self->closing, NULL)) != NULL)
    {
      Call *call = g_new (Call, 1);

      *call = (Call){ g_object_ref (self->ssh), g_strdup (self->socket),
                      g_socket_connection_factory_create_connection (client) };
      g_thread_unref (g_thread_new ("skerry-dial", serve_call, call));
      g_object_unref (client);
    }
  /* Should accepting fail, clients are refused rather than left waiting. */
  g_socket_close (self->listener, NULL);
  return NULL;
}

SkerrySshTunnel *
skerry_ssh_tunnel_dial (SkerrySsh *ssh, const char *socket, GError **error)
{
  char *name = skerry_ssh_socket_new_name ();
  g_autoptr (SkerrySshTunnel) self = tunnel_new (name);

  self->name = name;
  self->ssh = g_object_ref (ssh);
  self->socket = g_strdup (socket);
  self->closing = g_cancellable_new ();
  self->listener = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);
  if (self->listener == NULL || !g_socket_bind (self->listener, self->entrance, FALSE, error))
    return NULL;

  g_socket_set_listen_backlog (self->listener, 128);
  if (!g_socket_listen (self->listener, error))
    return NULL;

  self->acceptor = g_thread_new ("skerry-dial", accept_calls, self);
  return g_steal_pointer (&self);
}

GSocketConnectable *
skerry_ssh_tunnel_get_entrance (SkerrySshTunnel *self)
{
  return G_SOCKET_CONNECTABLE (self->entrance);
}

void
skerry_ssh_tunnel_free (SkerrySshTunnel *self)
{
  g_cancellable_cancel (self->closing);
  g_clear_pointer (&self->acceptor, g_thread_join);
  if (self->name != NULL)
    skerry_ssh_socket_remove (self->name);
  g_clear_object (&self->closing);
  g_clear_object (&self->listener);
  g_clear_object (&self->ssh);
  g_object_unref (self->entrance);
  g_free (self->socket);
  g_free (self->name);
  g_free (self);
}
