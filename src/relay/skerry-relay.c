/* Skerry's one program inside a sandbox. It speaks skerry-frame.h on its standard input and output, and ends, with its
 * commands, when the input does. Given arguments, it runs one exec operation (skerry-relay-exec-ops.h) instead. */

#include "relay/skerry-relay-commands.h"
#include "relay/skerry-relay-exec-ops.h"
#include "relay/skerry-relay-ports.h"
#include "relay/skerry-relay-tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct
{
  SkerryMux *mux;
  SkerryRelayPorts *ports;
  SkerryRelayCommands *commands;
  int signal_fd;
} Relay;

static bool
handle_frame (const SkerryFrame *frame, const uint8_t *payload, void *user_data)
{
  Relay *relay = user_data;

  switch (frame->type)
    {
    case SKERRY_FRAME_CONNECT:
      skerry_relay_ports_connect (relay->ports, frame->id, frame->value);
      return true;
    case SKERRY_FRAME_LISTEN:
      skerry_relay_ports_listen (relay->ports, frame->value);
      return true;
    case SKERRY_FRAME_UNLISTEN:
      skerry_relay_ports_unlisten (relay->ports, frame->value);
      return true;
    case SKERRY_FRAME_RUN:
      return skerry_relay_commands_run (relay->commands, frame, payload);
    case SKERRY_FRAME_KILL:
      skerry_relay_commands_kill (relay->commands, frame->id);
      return true;
    default:
      return false;
    }
}

static bool
read_input (Relay *relay)
{
  static uint8_t input[64 * 1024];
  ssize_t count = read (STDIN_FILENO, input, sizeof input);

  if (count > 0)
    skerry_mux_feed (relay->mux, input, count);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

static bool
read_signal (Relay *relay)
{
  struct signalfd_siginfo info;

  if (read (relay->signal_fd, &info, sizeof info) != sizeof info || info.ssi_signo != SIGCHLD)
    return false;
  skerry_relay_commands_reap (relay->commands);
  return true;
}

/* False when it is time to end. */
static bool
iterate (Relay *relay)
{
  enum
  {
    INPUT,
    SIGNALS,
    LISTENERS,
    STREAMS,
    N_WATCHES
  };
  bool busy = skerry_mux_count_streams (relay->mux) >= SKERRY_MUX_BUSY_STREAMS;
  struct pollfd watches[N_WATCHES] = {
    [INPUT] = { STDIN_FILENO, POLLIN },
    [SIGNALS] = { relay->signal_fd, POLLIN },
    [LISTENERS] = { busy ? -1 : skerry_relay_ports_get_fd (relay->ports), POLLIN },
    [STREAMS] = { skerry_mux_get_fd (relay->mux), POLLIN },
  };

  if (poll (watches, N_WATCHES, -1) < 0)
    return errno == EINTR;
  if (watches[LISTENERS].revents != 0)
    skerry_relay_ports_accept (relay->ports);
  return (watches[INPUT].revents == 0 || read_input (relay)) &&
         (watches[SIGNALS].revents == 0 || read_signal (relay)) && skerry_mux_run (relay->mux);
}

static int
serve (void)
{
  static Relay relay;

  /* Keeps the sandbox's other processes from opening the link through /proc. */
  prctl (PR_SET_DUMPABLE, 0);
  signal (SIGPIPE, SIG_IGN);
  skerry_relay_hold ();
  /* Where the output is a pipe, a larger one saves most of the switches between the relay and the engine. */
  fcntl (STDOUT_FILENO, F_SETPIPE_SZ, (int) SKERRY_MUX_WINDOW);
  dprintf (STDOUT_FILENO, SKERRY_RELAY_GREETING);

  relay.signal_fd = skerry_open_signal_fd ();
  relay.mux = skerry_mux_new (STDOUT_FILENO, handle_frame, &relay);
  if (relay.signal_fd < 0 || relay.mux == NULL)
    {
      perror ("skerry-relay");
      return EXIT_FAILURE;
    }
  relay.ports = skerry_relay_ports_new (relay.mux);
  relay.commands = skerry_relay_commands_new (relay.mux);

  while (iterate (&relay))
    continue;
  skerry_relay_commands_kill_all (relay.commands);
  return EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    int min_arguments;
    int (*run) (char **arguments);
  } exec_ops[] = {
    { SKERRY_RELAY_SUPERVISE, 1, skerry_relay_supervise },
    { "start", 3, skerry_relay_start_job },
    { "follow", 2, skerry_relay_follow_job },
    { "cancel", 1, skerry_relay_cancel_job },
    { "forget", 1, skerry_relay_forget_job },
    { "read", 1, skerry_relay_read_file },
    { "write", 1, skerry_relay_write_file },
    { "empty", 1, skerry_relay_empty_folder },
    { "own", 2, skerry_relay_own },
    { "owners", 1, skerry_relay_print_owners },
    { "probe", 1, skerry_relay_probe },
    { "alias", 1, skerry_relay_alias },
    { "sync", 1, skerry_relay_sync },
    { "keep", 0, skerry_relay_keep },
    { "sleep", 1, skerry_relay_sleep },
    { "tunnel", 3, skerry_relay_tunnel },
  };

  if (argc < 2)
    return serve ();
  for (size_t i = 0; i < sizeof exec_ops / sizeof *exec_ops; i++)
    if (strcmp (argv[1], exec_ops[i].name) == 0 && argc - 2 >= exec_ops[i].min_arguments)
      {
        /* `pkill relay` and the like should find the link alone. */
        prctl (PR_SET_NAME, exec_ops[i].name);
        return exec_ops[i].run (argv + 2);
      }
  errno = EINVAL;
  return skerry_relay_fail (argv[1]);
}
