/* What Skerry needs done for a sandbox's services, whose images may have no shell. */
#include "relay/skerry-relay-exec-ops.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "relay/skerry-relay-ports.h"

int
skerry_relay_print_owners (char **arguments)
{
  for (; *arguments != NULL; arguments++)
    {
      struct stat status;

      if (stat (*arguments, &status) == 0)
        printf ("%u:%u\n", status.st_uid, status.st_gid);
      else
        printf ("0:0\n");
    }
  return EXIT_SUCCESS;
}

/* A socket that blocks, or -1. */
static int
connect_to (uint16_t port)
{
  int error;
  int fd = skerry_relay_connect (port, &error);

  if (fd >= 0)
    fcntl (fd, F_SETFL, 0);
  return fd;
}

int
skerry_relay_probe (char **arguments)
{
  for (; *arguments != NULL; arguments++)
    if (connect_to (strtoul (*arguments, NULL, 10)) >= 0)
      return EXIT_SUCCESS;
  return EXIT_FAILURE;
}

static void
copy (int from, int to)
{
  static char buffer[64 * 1024];
  ssize_t count;

  while ((count = read (from, buffer, sizeof buffer)) > 0 && send (to, buffer, count, MSG_NOSIGNAL) == count)
    continue;
  /* After an error the other direction must end too. */
  shutdown (to, count == 0 ? SHUT_WR : SHUT_RDWR);
}

/* A process for each direction, so that neither waits for the other. */
static void
join (int client, uint16_t port)
{
  int server = connect_to (port);
  pid_t other = server >= 0 ? fork () : -1;

  setsockopt (client, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  if (other == 0)
    copy (client, server);
  else if (other > 0)
    copy (server, client);
}

static _Noreturn void
serve (int listener, uint16_t port)
{
  signal (SIGCHLD, SIG_IGN);
  fcntl (listener, F_SETFL, 0);
  for (;;)
    {
      int client = accept (listener, NULL, NULL);

      if (client < 0 && errno != EINTR && errno != ECONNABORTED)
        _exit (EXIT_FAILURE);
      if (client >= 0 && fork () == 0)
        {
          close (listener);
          join (client, port);
          _exit (EXIT_SUCCESS);
        }
      close (client);
    }
}

/* A port that is taken is no error, since an earlier call may serve it. Nor is a container without IPv6. */
static bool
start_alias (int family, uint16_t alias, uint16_t port)
{
  int listener = skerry_relay_listen (family, alias);

  if (listener < 0)
    return errno == EADDRINUSE || family == AF_INET6;

  pid_t child = fork ();

  if (child == 0 && daemon (0, 0) == 0)
    serve (listener, port);
  if (child == 0)
    _exit (EXIT_FAILURE);
  close (listener);
  return child > 0;
}

int
skerry_relay_alias (char **arguments)
{
  for (; *arguments != NULL; arguments++)
    {
      char *rest;
      uint16_t alias = strtoul (*arguments, &rest, 10);
      uint16_t port = strtoul (rest + (*rest == ':'), NULL, 10);

      if (!start_alias (AF_INET, alias, port) || !start_alias (AF_INET6, alias, port))
        return skerry_relay_fail (*arguments);
    }
  return EXIT_SUCCESS;
}
