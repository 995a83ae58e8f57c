#include "relay/skerry-relay-commands.h"

#include "relay/skerry-buffer.h"
#include "relay/skerry-relay-tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_STREAMS 3

typedef struct Command
{
  struct Command *next;
  uint32_t id;
  pid_t pid;
} Command;

struct SkerryRelayCommands
{
  SkerryMux *mux;
  Command *running;
};

SkerryRelayCommands *
skerry_relay_commands_new (SkerryMux *mux)
{
  SkerryRelayCommands *self = skerry_allocate (sizeof *self);

  self->mux = mux;
  return self;
}

/* The arguments, after one unused element. */
static char **
split_words (const uint8_t *payload, size_t length)
{
  size_t count = 0;

  for (size_t i = 0; i < length; i++)
    count += payload[i] == '\0';
  if (count < 2 || payload[length - 1] != '\0')
    return NULL;

  char **words = skerry_allocate ((count + 2) * sizeof *words);
  char *word = (char *) payload;
  for (size_t i = 0; i < count; i++, word += strlen (word) + 1)
    words[i + 1] = word;
  return words;
}

int
skerry_relay_supervise (char **arguments)
{
  int status;

  skerry_tree_run (&(SkerryTree){ arguments }, &status);
  return status;
}

/* It executes this program anew, which closes the link's descriptors. SIGTERM stays blocked, so none is missed. */
static _Noreturn void
become_supervisor (char **words, const int *fds, bool merges_errors)
{
  const char *folder = words[1];

  setsid ();
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  for (int i = 0; i < N_STREAMS; i++)
    dup2 (fds[i], i);
  if (merges_errors)
    dup2 (STDOUT_FILENO, STDERR_FILENO);

  words[0] = "skerry";
  words[1] = SKERRY_RELAY_SUPERVISE;
  if (chdir (folder) == 0)
    execv ("/proc/self/exe", words);
  perror (folder);
  _exit (SKERRY_STATUS_CANNOT_RUN);
}

/* Returns the command's end of a pipe, or -1. A socket would not do: /dev/stdout cannot be opened on one. */
static int
add_pipe (SkerryRelayCommands *self, uint32_t id, bool is_input)
{
  int ends[2] = { -1, -1 };
  bool made = pipe2 (ends, O_CLOEXEC) == 0;

  if (skerry_mux_add (self->mux, id, made ? ends[is_input] : -1, is_input ? SKERRY_MUX_WRITES : SKERRY_MUX_READS))
    return ends[!is_input];
  if (made)
    {
      close (ends[!is_input]);
      errno = EMFILE;
    }
  return -1;
}

static void
report_exit (SkerryRelayCommands *self, uint32_t id, int status)
{
  /* What the command left in the background may hold its output open for ever. */
  for (int i = STDOUT_FILENO; i < N_STREAMS; i++)
    skerry_mux_drain (self->mux, id + i * SKERRY_FRAME_ID_STEP);
  skerry_mux_send (self->mux, &(SkerryFrame){ .type = SKERRY_FRAME_EXITED, .id = id, .value = status }, NULL);
}

bool
skerry_relay_commands_run (SkerryRelayCommands *self, const SkerryFrame *frame, const uint8_t *payload)
{
  char **words = split_words (payload, frame->length);
  int fds[N_STREAMS];
  bool has_pipes = true;

  if (words == NULL)
    return false;
  for (int i = 0; i < N_STREAMS; i++)
    {
      fds[i] = add_pipe (self, frame->id + i * SKERRY_FRAME_ID_STEP, i == STDIN_FILENO);
      has_pipes &= fds[i] >= 0;
    }

  pid_t pid = has_pipes ? fork () : -1;
  if (pid == 0)
    become_supervisor (words, fds, frame->value == 1);
  if (pid > 0)
    {
      Command *command = skerry_allocate (sizeof *command);

      *command = (Command){ self->running, frame->id, pid };
      self->running = command;
    }
  else
    {
      dprintf (fds[frame->value == 1 ? STDOUT_FILENO : STDERR_FILENO], "Cannot start the command: %s\n",
               strerror (errno));
      report_exit (self, frame->id, SKERRY_STATUS_CANNOT_RUN);
    }

  for (int i = 0; i < N_STREAMS; i++)
    if (fds[i] >= 0)
      close (fds[i]);
  free (words);
  return true;
}

static void
kill_command (const Command *command)
{
  kill (command->pid, SIGTERM);
  kill (command->pid, SIGCONT);
}

void
skerry_relay_commands_kill (SkerryRelayCommands *self, uint32_t id)
{
  for (Command *command = self->running; command != NULL; command = command->next)
    if (command->id == id)
      kill_command (command);
}

void
skerry_relay_commands_kill_all (SkerryRelayCommands *self)
{
  for (Command *command = self->running; command != NULL; command = command->next)
    kill_command (command);
}

void
skerry_relay_commands_reap (SkerryRelayCommands *self)
{
  for (Command **place = &self->running; *place != NULL;)
    {
      Command *command = *place;
      int status;

      if (waitpid (command->pid, &status, WNOHANG) != command->pid)
        {
          place = &command->next;
          continue;
        }
      report_exit (self, command->id, skerry_to_exit_status (status));
      *place = command->next;
      free (command);
    }
}
