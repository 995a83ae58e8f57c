#include "service/proxy/skerry-peer.h"

#include <dirent.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

static void
describe_end (GSocketAddress *end, __be32 *address, __be16 *port)
{
  GInetAddress *inet = g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (end));

  memcpy (address, g_inet_address_to_bytes (inet), g_inet_address_get_native_size (inet));
  *port = g_htons (g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (end)));
}

/* TCP carries no credentials, but the kernel tells anybody who owns a socket. Gives the inode of the other end if that
 * is the user's, else 0. */
static ino_t
find_users_socket (GSocketConnection *connection)
{
  g_autoptr (GSocketAddress) peer = g_socket_connection_get_remote_address (connection, NULL);
  g_autoptr (GSocketAddress) own = g_socket_connection_get_local_address (connection, NULL);
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } question = {
    .header = { sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST },
    .body = { .sdiag_protocol = IPPROTO_TCP, .id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
  };
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_msg body;
  } answer = { 0 };

  if (peer == NULL || own == NULL)
    return 0;
  question.body.sdiag_family = g_socket_address_get_family (peer);
  describe_end (peer, question.body.id.idiag_src, &question.body.id.idiag_sport);
  describe_end (own, question.body.id.idiag_dst, &question.body.id.idiag_dport);

  int fd = socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
  if (fd < 0)
    return 0;
  gboolean answered = send (fd, &question, sizeof question, 0) == sizeof question &&
                      recv (fd, &answer, sizeof answer, 0) == sizeof answer;
  close (fd);

  /* A closed socket has no inode and is reported as root's. If the socket has gone, the kernel may report a listening
   * one instead. */
  gboolean is_users = answered && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.idiag_inode != 0 &&
                      answer.body.id.idiag_dport == question.body.id.idiag_dport && answer.body.idiag_uid == geteuid ();

  return is_users ? answer.body.idiag_inode : 0;
}

/* TRUE also if that cannot be found out. The kernel makes this folder up, so reading it never waits for a disk. */
static gboolean
is_own_socket (ino_t inode)
{
  DIR *folder = opendir ("/proc/self/fd");
  gboolean found = folder == NULL;
  const struct dirent *entry;
  struct stat status;

  while (!found && (entry = readdir (folder)) != NULL)
    {
      int fd = (int) g_ascii_strtoll (entry->d_name, NULL, 10);

      /* Only sockets are looked at, since a file may be on a network mount that is dead. */
      found = getsockopt (fd, SOL_SOCKET, SO_TYPE, &(int){ 0 }, &(socklen_t){ sizeof (int) }) == 0 &&
              fstat (fd, &status) == 0 && status.st_ino == inode;
    }
  if (folder != NULL)
    closedir (folder);
  return found;
}

gboolean
skerry_peer_is_user (GSocketConnection *connection)
{
  return find_users_socket (connection) != 0;
}

gboolean
skerry_peer_is_users_other_program (GSocketConnection *connection)
{
  ino_t inode = find_users_socket (connection);

  return inode != 0 && !is_own_socket (inode);
}
