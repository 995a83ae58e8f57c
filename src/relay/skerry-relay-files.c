/* Exec operations on files. The relay does them itself, because an image may have no tools but a shell. */
#include "relay/skerry-relay-exec-ops.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_OPEN_FOLDERS 32

int
skerry_relay_fail (const char *subject)
{
  perror (subject);
  return EXIT_FAILURE;
}

static int
copy (int from, int to, const char *path)
{
  static char chunk[64 * 1024];
  ssize_t count;

  while ((count = read (from, chunk, sizeof chunk)) > 0)
    for (ssize_t done = 0, written = 0; done < count; done += written)
      if ((written = write (to, chunk + done, count - done)) < 0)
        return skerry_relay_fail (path);
  return count == 0 ? EXIT_SUCCESS : skerry_relay_fail (path);
}

int
skerry_relay_read_file (char **arguments)
{
  int fd = open (arguments[0], O_RDONLY);

  return fd >= 0 ? copy (fd, STDOUT_FILENO, arguments[0]) : skerry_relay_fail (arguments[0]);
}

int
skerry_relay_write_file (char **arguments)
{
  char *path = arguments[0];

  for (char *slash = strchr (path + strspn (path, "/"), '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      *slash = '\0';
      if (mkdir (path, 0777) != 0 && errno != EEXIST)
        return skerry_relay_fail (path);
      *slash = '/';
    }

  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC, 0666);

  return fd >= 0 ? copy (STDIN_FILENO, fd, path) : skerry_relay_fail (path);
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *place)
{
  return place->level == 0 || remove (path) == 0 || errno == ENOENT ? 0 : skerry_relay_fail (path);
}

int
skerry_relay_empty_folder (char **arguments)
{
  int result = nftw (arguments[0], remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);

  return result < 0 ? skerry_relay_fail (arguments[0]) : result;
}
