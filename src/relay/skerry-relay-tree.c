#include "relay/skerry-relay-tree.h"

#include "relay/skerry-relay-memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128
#define STILL_RUNNING (-1)
/* Time for a command to remove its lock files before it is killed. */
#define GRACE_SECONDS 1
/* What was left in the background may print for ever. This is more than a pipe holds. */
#define MAX_LAST_READS 32

int
skerry_open_signal_fd (void)
{
  sigset_t signals;

  sigemptyset (&signals);
  sigaddset (&signals, SIGCHLD);
  sigaddset (&signals, SIGTERM);
  sigprocmask (SIG_BLOCK, &signals, NULL);
  return signalfd (-1, &signals, SFD_CLOEXEC);
}

int
skerry_to_exit_status (int wait_status)
{
  return WIFEXITED (wait_status) ? WEXITSTATUS (wait_status) : STATUS_SIGNAL_BASE + WTERMSIG (wait_status);
}

static _Noreturn void
become_command (char **argv, int output_fd)
{
  sigset_t none;

  setsid ();
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  signal (SIGPIPE, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  if (output_fd >= 0)
    {
      dup2 (output_fd, STDOUT_FILENO);
      dup2 (output_fd, STDERR_FILENO);
    }
  execvp (argv[0], argv);

  int error = errno;
  dprintf (STDERR_FILENO, "%s: %s\n", argv[0], strerror (error));
  _exit (error == ENOENT ? STATUS_NOT_FOUND : SKERRY_STATUS_CANNOT_RUN);
}

static pid_t
read_parent (const char *process)
{
  char text[512];

  snprintf (text, sizeof text, "/proc/%s/stat", process);

  int fd = open (text, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;

  ssize_t count = read (fd, text, sizeof text - 1);
  close (fd);
  text[count > 0 ? count : 0] = '\0';

  /* "PID (NAME) STATE PARENT", where the name may hold anything. */
  const char *name_end = strrchr (text, ')');
  return name_end != NULL && strlen (name_end) > 4 ? (pid_t) strtol (name_end + 4, NULL, 10) : 0;
}

/* Says whether there were any. */
static bool
kill_children (void)
{
  DIR *processes = opendir ("/proc");
  bool found = false;

  if (processes == NULL)
    return false;
  for (const struct dirent *entry = readdir (processes); entry != NULL; entry = readdir (processes))
    {
      pid_t pid = (pid_t) strtol (entry->d_name, NULL, 10);

      if (pid <= 0 || read_parent (entry->d_name) != getpid ())
        continue;

      /* A whole group dies at once, however fast it forks. */
      pid_t group = getpgid (pid);
      if (group > 1 && group != getpgrp ())
        kill (-group, SIGKILL);
      found |= kill (pid, SIGKILL) == 0;
    }
  closedir (processes);
  return found;
}

static void
reap (pid_t command, int first_options, int *exit_status)
{
  int status;
  pid_t pid;

  for (int options = first_options; (pid = waitpid (-1, &status, options)) > 0; options = WNOHANG)
    if (pid == command)
      *exit_status = skerry_to_exit_status (status);
}

static void
set_timer (int fd, unsigned seconds)
{
  timerfd_settime (fd, 0, &(struct itimerspec){ .it_value.tv_sec = seconds }, NULL);
}

static SkerryTreeEnd
watch (const SkerryTree *self, pid_t command, int signal_fd, int output_fd, int *exit_status)
{
  enum
  {
    SIGNALS,
    TIMER,
    OUTPUT,
    N_WATCHES
  };
  int timer_fd = timerfd_create (CLOCK_BOOTTIME, TFD_CLOEXEC);
  struct pollfd watches[N_WATCHES] = { { signal_fd, POLLIN }, { timer_fd, POLLIN }, { output_fd, POLLIN } };
  SkerryTreeEnd end = SKERRY_TREE_EXITED;

  set_timer (timer_fd, self->time_limit);
  while (*exit_status == STILL_RUNNING)
    {
      struct signalfd_siginfo info = { 0 };

      if (poll (watches, N_WATCHES, -1) < 0)
        continue;
      if (watches[OUTPUT].revents != 0 && self->take_output != NULL && !self->take_output (output_fd, self->user_data))
        watches[OUTPUT].fd = -1;
      if (watches[SIGNALS].revents != 0 && read (signal_fd, &info, sizeof info) > 0)
        reap (command, WNOHANG, exit_status);

      if (end != SKERRY_TREE_EXITED && watches[TIMER].revents != 0)
        break;
      if (end == SKERRY_TREE_EXITED && (info.ssi_signo == SIGTERM || watches[TIMER].revents != 0))
        {
          end = info.ssi_signo == SIGTERM ? SKERRY_TREE_STOPPED : SKERRY_TREE_TIMED_OUT;
          /* It may not have made its process group yet. */
          if (kill (-command, SIGTERM) != 0 && *exit_status == STILL_RUNNING)
            kill (command, SIGTERM);
          set_timer (timer_fd, GRACE_SECONDS);
        }
    }
  return end;
}

/* The kernel kills without a word, and the command's status alone would leave the user guessing. */
static void
print_memory_note (int fd)
{
  unsigned long long limit = skerry_memory_get_limit ();

  if (limit > 0)
    dprintf (fd, "skerry: A program was killed because the sandbox ran out of memory. Its limit is %llu MiB.\n",
             limit / 1024 / 1024);
  else
    dprintf (fd, "skerry: A program was killed because the computer ran out of memory.\n");
}

static void
give_memory_note (const SkerryTree *self)
{
  int ends[2];

  if (self->take_output == NULL)
    print_memory_note (STDERR_FILENO);
  else if (pipe2 (ends, O_CLOEXEC | O_NONBLOCK) == 0)
    {
      print_memory_note (ends[1]);
      while (self->take_output (ends[0], self->user_data))
        continue;
    }
}

SkerryTreeEnd
skerry_tree_run (const SkerryTree *self, int *exit_status)
{
  int signal_fd = skerry_open_signal_fd ();
  int output[2] = { -1, -1 };
  unsigned long long earlier_kills = skerry_memory_count_kills ();

  prctl (PR_SET_CHILD_SUBREAPER, 1);

  pid_t command = signal_fd >= 0 && (self->take_output == NULL || pipe2 (output, O_CLOEXEC) == 0) ? fork () : -1;
  if (command == 0)
    become_command (self->argv, output[1]);
  if (command < 0)
    {
      perror ("Cannot start the command");
      *exit_status = SKERRY_STATUS_CANNOT_RUN;
      return SKERRY_TREE_EXITED;
    }

  /* So that the other ends notice when the command closes them. */
  close (STDIN_FILENO);
  close (STDOUT_FILENO);
  if (self->take_output != NULL)
    {
      close (output[1]);
      fcntl (output[0], F_SETFL, O_NONBLOCK);
    }

  *exit_status = STILL_RUNNING;
  SkerryTreeEnd end = watch (self, command, signal_fd, output[0], exit_status);

  /* Each one that dies leaves its own children to this process. */
  while (end != SKERRY_TREE_EXITED && kill_children ())
    reap (command, 0, exit_status);
  for (int i = 0; self->take_output != NULL && i < MAX_LAST_READS; i++)
    if (!self->take_output (output[0], self->user_data))
      break;
  if (*exit_status != 0 && skerry_memory_count_kills () > earlier_kills)
    give_memory_note (self);
  return end;
}
