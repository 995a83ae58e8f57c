/* A job is a folder in the spool. Its output is in files of SKERRY_SPOOL_KEPT bytes, numbered from 0, of which the
 * last two are kept. The process that watches over it holds a lock on the file "state", which has that process's ID
 * until the outcome replaces it. */
#include "relay/skerry-relay-exec-ops.h"
#include "relay/skerry-relay-tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define STATE "state"
#define STATUS_TIMED_OUT 124
#define SHORTEST_PAUSE_US 5000
#define LONGEST_PAUSE_US 250000

typedef struct
{
  int folder;
  int part; /* The file that the offset is in, or -1. */
  uint64_t offset;
} Spool;

static char chunk[64 * 1024];

static char *
dup_path (const char *id)
{
  char *path = NULL;

  if (asprintf (&path, SKERRY_SPOOL_PATH "/%s", id) < 0)
    abort ();
  return path;
}

static int
open_folder (const char *id, bool is_new)
{
  char *path = dup_path (id);
  int fd = !is_new || mkdir (path, 0700) == 0 ? open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

  free (path);
  return fd;
}

static const char *
name_part (uint64_t number)
{
  static char name[24];

  snprintf (name, sizeof name, "%" PRIu64, number);
  return name;
}

static void
advance (Spool *spool, size_t count)
{
  spool->offset += count;
  if (spool->offset % SKERRY_SPOOL_KEPT == 0)
    {
      close (spool->part);
      spool->part = -1;
    }
}

static bool
spool_output (int fd, void *user_data)
{
  Spool *spool = user_data;
  size_t room = SKERRY_SPOOL_KEPT - spool->offset % SKERRY_SPOOL_KEPT;
  uint64_t number = spool->offset / SKERRY_SPOOL_KEPT;
  ssize_t count = read (fd, chunk, room < sizeof chunk ? room : sizeof chunk);

  if (count <= 0)
    return false;
  if (spool->part < 0)
    {
      if (number >= 2)
        unlinkat (spool->folder, name_part (number - 2), 0);
      spool->part = openat (spool->folder, name_part (number), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }

  /* What a full disk refuses is dropped, and the job goes on. */
  count = spool->part >= 0 ? write (spool->part, chunk, count) : -1;
  if (count > 0)
    advance (spool, count);
  return true;
}

static int
watch_job (int folder, int state, char **arguments)
{
  static const char *const words[] = {
    [SKERRY_TREE_EXITED] = "exited", [SKERRY_TREE_TIMED_OUT] = "timeout", [SKERRY_TREE_STOPPED] = "cancelled"
  };
  Spool spool = { folder, -1, 0 };
  SkerryTree tree = { arguments + 2, strtoul (arguments[1], NULL, 10), spool_output, &spool };
  int nothing = open ("/dev/null", O_RDWR | O_CLOEXEC);
  int status;

  setsid ();
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && nothing >= 0; fd++)
    dup2 (nothing, fd);

  SkerryTreeEnd end = skerry_tree_run (&tree, &status);

  /* Overwrites the process ID in place, which works on a full disk too. */
  lseek (state, 0, SEEK_SET);
  dprintf (state, "%s %d %lld\n", words[end], end == SKERRY_TREE_TIMED_OUT ? STATUS_TIMED_OUT : status,
           (long long) time (NULL));
  return EXIT_SUCCESS;
}

int
skerry_relay_start_job (char **arguments)
{
  int folder = open_folder (arguments[0], true);
  int state = folder >= 0 ? openat (folder, STATE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;

  /* A cancel that comes at once must find the signal blocked. */
  if (state < 0 || flock (state, LOCK_EX) != 0 || skerry_open_signal_fd () < 0)
    return skerry_relay_fail (SKERRY_SPOOL_PATH);
  skerry_relay_hold ();

  /* The job waits until its ID is written, which must not overwrite its outcome. */
  int gate[2];
  pid_t pid = pipe2 (gate, O_CLOEXEC) == 0 ? fork () : -1;

  if (pid == 0)
    {
      close (gate[1]);
      return read (gate[0], chunk, 1) == 1 ? watch_job (folder, state, arguments) : EXIT_FAILURE;
    }
  if (pid < 0 || dprintf (state, "%d\n", pid) < 0 || write (gate[1], "", 1) != 1)
    return skerry_relay_fail ("Cannot start the job");
  return EXIT_SUCCESS;
}

static int
open_state (int folder)
{
  return folder >= 0 ? openat (folder, STATE, O_RDONLY) : -1;
}

static bool
is_over (int state)
{
  return state < 0 || flock (state, LOCK_SH | LOCK_NB) == 0;
}

static const char *
read_state (int state)
{
  ssize_t count = state >= 0 ? pread (state, chunk, sizeof chunk - 1, 0) : 0;

  chunk[count > 0 ? count : 0] = '\0';
  return chunk;
}

/* The offset of the oldest byte that is kept. */
static uint64_t
find_oldest (int folder)
{
  int fd = folder >= 0 ? openat (folder, ".", O_RDONLY) : -1;
  DIR *entries = fd >= 0 ? fdopendir (fd) : NULL;
  uint64_t oldest = UINT64_MAX;

  if (entries == NULL)
    return 0;
  for (const struct dirent *entry = readdir (entries); entry != NULL; entry = readdir (entries))
    {
      char *end;
      uint64_t number = strtoull (entry->d_name, &end, 10);

      if (*end == '\0' && number < oldest)
        oldest = number;
    }
  closedir (entries);
  return oldest != UINT64_MAX ? oldest * SKERRY_SPOOL_KEPT : 0;
}

/* Says whether there was more. */
static bool
print_more (Spool *spool)
{
  if (spool->part < 0 && spool->folder >= 0)
    spool->part = openat (spool->folder, name_part (spool->offset / SKERRY_SPOOL_KEPT), O_RDONLY);

  ssize_t count =
      spool->part >= 0 ? pread (spool->part, chunk, sizeof chunk, (off_t) (spool->offset % SKERRY_SPOOL_KEPT)) : 0;

  if (count <= 0)
    return false;
  if (write (STDOUT_FILENO, chunk, count) != count)
    exit (EXIT_FAILURE);
  advance (spool, count);
  return true;
}

int
skerry_relay_follow_job (char **arguments)
{
  Spool spool = { open_folder (arguments[0], false), -1, strtoull (arguments[1], NULL, 10) };
  int state = open_state (spool.folder);
  uint64_t oldest = find_oldest (spool.folder);

  spool.offset = spool.offset > oldest ? spool.offset : oldest;
  dprintf (STDOUT_FILENO, "%" PRIu64 "\n", spool.offset);

  for (unsigned pause = SHORTEST_PAUSE_US;; pause = pause * 2 < LONGEST_PAUSE_US ? pause * 2 : LONGEST_PAUSE_US)
    {
      /* Check for the end before reading, so that output written just before the end is not missed. */
      bool over = is_over (state);

      while (print_more (&spool))
        pause = SHORTEST_PAUSE_US;
      if (spool.part < 0 && find_oldest (spool.folder) > spool.offset)
        return EXIT_SUCCESS;
      if (over)
        break;
      usleep (pause);
    }

  const char *outcome = read_state (state);

  dprintf (STDERR_FILENO, "%s", strchr (outcome, ' ') != NULL ? outcome : "lost\n");
  return EXIT_SUCCESS;
}

int
skerry_relay_cancel_job (char **arguments)
{
  int state = open_state (open_folder (arguments[0], false));
  pid_t pid = is_over (state) ? 0 : (pid_t) strtol (read_state (state), NULL, 10);

  return pid <= 1 || kill (pid, SIGTERM) == 0 || errno == ESRCH ? EXIT_SUCCESS : skerry_relay_fail (arguments[0]);
}

int
skerry_relay_forget_job (char **arguments)
{
  char *path = dup_path (arguments[0]);
  int status = skerry_relay_empty_folder (&path);

  rmdir (path);
  free (path);
  return status;
}
