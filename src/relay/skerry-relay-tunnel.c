/* A ProxyCommand for ssh, which cannot ask an HTTP proxy by itself. */

#include "relay/skerry-relay-exec-ops.h"

#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ACCEPTED "HTTP/1.1 200 "

static void
copy (int from, int to)
{
  char chunk[32 * 1024];
  ssize_t count;

  while ((count = read (from, chunk, sizeof chunk)) > 0)
    for (ssize_t done = 0, written = 0; done < count; done += written)
      if ((written = write (to, chunk + done, count - done)) < 0)
        return;
}

static void *
send_input (void *gateway)
{
  copy (STDIN_FILENO, *(int *) gateway);
  shutdown (*(int *) gateway, SHUT_WR);
  return NULL;
}

/* A byte at a time, since what follows the head is the server's. */
static bool
read_head (int gateway, char *head, size_t size)
{
  for (size_t length = 0; length + 1 < size && read (gateway, head + length, 1) == 1; length++)
    if (length >= 3 && memcmp (head + length - 3, "\r\n\r\n", 4) == 0)
      return true;
  return false;
}

int
skerry_relay_tunnel (char **arguments)
{
  static char head[8192];
  static int gateway;
  struct sockaddr_in address = { AF_INET, htons (strtoul (arguments[0], NULL, 10)), { htonl (INADDR_LOOPBACK) } };
  bool is_v6 = strchr (arguments[1], ':') != NULL;
  pthread_t sender;

  gateway = socket (AF_INET, SOCK_STREAM, 0);
  if (gateway < 0 || connect (gateway, (struct sockaddr *) &address, sizeof address) != 0)
    return skerry_relay_fail ("Skerry's gateway");
  dprintf (gateway, "CONNECT %s%s%s:%s HTTP/1.1\r\nUser-Agent: " SKERRY_TUNNEL_AGENT "\r\n\r\n", is_v6 ? "[" : "",
           arguments[1], is_v6 ? "]" : "", arguments[2]);
  if (!read_head (gateway, head, sizeof head))
    {
      errno = ECONNRESET;
      return skerry_relay_fail ("Skerry's gateway");
    }
  /* The body of a refusal says why, and the gateway then closes the connection. */
  if (strncmp (head, ACCEPTED, strlen (ACCEPTED)) != 0)
    {
      shutdown (gateway, SHUT_WR);
      copy (gateway, STDERR_FILENO);
      return EXIT_FAILURE;
    }

  errno = pthread_create (&sender, NULL, send_input, &gateway);
  if (errno != 0)
    return skerry_relay_fail ("tunnel");
  copy (gateway, STDOUT_FILENO);
  return EXIT_SUCCESS;
}
