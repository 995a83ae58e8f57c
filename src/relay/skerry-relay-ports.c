#include "relay/skerry-relay-ports.h"

#include "relay/skerry-buffer.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

typedef struct Listener
{
  struct Listener *next;
  uint16_t port;
  int fd;
} Listener;

struct SkerryRelayPorts
{
  SkerryMux *mux;
  int epoll_fd;
  Listener *listeners;
  uint32_t last_id;
};

typedef union
{
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} Address;

SkerryRelayPorts *
skerry_relay_ports_new (SkerryMux *mux)
{
  SkerryRelayPorts *self = skerry_allocate (sizeof *self);

  self->mux = mux;
  self->epoll_fd = epoll_create1 (EPOLL_CLOEXEC);
  return self;
}

int
skerry_relay_ports_get_fd (SkerryRelayPorts *self)
{
  return self->epoll_fd;
}

static int
new_loopback_socket (int family, uint16_t port, Address *address)
{
  int fd = socket (family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

  if (family == AF_INET)
    address->v4 = (struct sockaddr_in){ AF_INET, htons (port), { htonl (INADDR_LOOPBACK) } };
  else
    address->v6 = (struct sockaddr_in6){ AF_INET6, htons (port), 0, IN6ADDR_LOOPBACK_INIT };
  if (fd >= 0)
    setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  return fd;
}

/* The loopback refuses at once. A connection that is still pending only waits for room in the server's queue. */
static int
connect_to (int family, uint16_t port, int *error)
{
  Address address = { 0 };
  int fd = new_loopback_socket (family, port, &address);

  *error = 0;
  if (fd < 0 || (connect (fd, &address.any, sizeof address) != 0 && errno != EINPROGRESS))
    *error = errno;
  else
    getsockopt (fd, SOL_SOCKET, SO_ERROR, error, &(socklen_t){ sizeof *error });

  if (*error != 0 && fd >= 0)
    close (fd);
  return *error == 0 ? fd : -1;
}

int
skerry_relay_connect (uint16_t port, int *error)
{
  int error_v6;
  int fd = connect_to (AF_INET, port, error);

  /* Servers that are told "localhost" often listen on ::1 alone. */
  return fd >= 0 ? fd : connect_to (AF_INET6, port, &error_v6);
}

void
skerry_relay_ports_connect (SkerryRelayPorts *self, uint32_t id, uint16_t port)
{
  int error;
  int fd = skerry_relay_connect (port, &error);

  if (skerry_mux_add (self->mux, id, fd, SKERRY_MUX_BOTH))
    error = 0;
  else if (fd >= 0)
    error = EMFILE;
  skerry_mux_send (self->mux, &(SkerryFrame){ .type = SKERRY_FRAME_CONNECTED, .id = id, .value = error }, NULL);
}

int
skerry_relay_listen (int family, uint16_t port)
{
  Address address = { 0 };
  int fd = new_loopback_socket (family, port, &address);

  if (fd < 0)
    return -1;
  setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int));
  if (bind (fd, &address.any, sizeof address) != 0 || listen (fd, SOMAXCONN) != 0)
    {
      close (fd);
      return -1;
    }
  return fd;
}

static bool
listen_on (SkerryRelayPorts *self, int family, uint16_t port)
{
  int fd = skerry_relay_listen (family, port);

  if (fd < 0)
    return false;

  Listener *listener = skerry_allocate (sizeof *listener);
  *listener = (Listener){ self->listeners, port, fd };
  self->listeners = listener;
  epoll_ctl (self->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN, .data.ptr = listener });
  return true;
}

void
skerry_relay_ports_listen (SkerryRelayPorts *self, uint16_t port)
{
  for (Listener *listener = self->listeners; listener != NULL; listener = listener->next)
    if (listener->port == port)
      return;

  /* Not every container has IPv6. */
  if (listen_on (self, AF_INET, port))
    listen_on (self, AF_INET6, port);
  else
    skerry_mux_send (self->mux, &(SkerryFrame){ .type = SKERRY_FRAME_LISTEN_FAILED, .value = port }, NULL);
}

void
skerry_relay_ports_unlisten (SkerryRelayPorts *self, uint16_t port)
{
  for (Listener **place = &self->listeners; *place != NULL;)
    {
      Listener *listener = *place;

      if (listener->port != port)
        {
          place = &listener->next;
          continue;
        }
      *place = listener->next;
      epoll_ctl (self->epoll_fd, EPOLL_CTL_DEL, listener->fd, NULL);
      close (listener->fd);
      free (listener);
    }
}

void
skerry_relay_ports_accept (SkerryRelayPorts *self)
{
  struct epoll_event event;

  if (epoll_wait (self->epoll_fd, &event, 1, 0) != 1)
    return;

  Listener *listener = event.data.ptr;
  int fd = accept4 (listener->fd, NULL, NULL, SOCK_CLOEXEC);
  uint32_t id = self->last_id += SKERRY_FRAME_ID_STEP;

  if (fd >= 0 && skerry_mux_add (self->mux, id, fd, SKERRY_MUX_BOTH))
    skerry_mux_send (self->mux, &(SkerryFrame){ .type = SKERRY_FRAME_ACCEPTED, .id = id, .value = listener->port },
                     NULL);
}
