/* Stops a command sandbox that nothing uses, also when Skerry has quit. */
#include "relay/skerry-relay-exec-ops.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_STEP 60
#define STEPS_IN_LIFETIME 10
/* Gives Skerry time to connect after the start, however short the lifetime is. */
#define FIRST_WAIT 60

void
skerry_relay_hold (void)
{
  int fd = open (SKERRY_SPOOL_PATH, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd >= 0 && flock (fd, LOCK_SH) == 0)
    futimens (fd, NULL);
}

static unsigned long
read_lifetime (void)
{
  char text[32] = "";
  int fd = open (SKERRY_LIFETIME_PATH, O_RDONLY);

  if (fd < 0)
    return 0;

  ssize_t count = read (fd, text, sizeof text - 1);
  close (fd);
  return count > 0 ? strtoul (text, NULL, 10) : 0;
}

/* Whether something holds the sandbox, or has since @seen. */
static bool
is_used (int fd, struct stat *seen)
{
  struct timespec before = seen->st_mtim;
  bool held = flock (fd, LOCK_EX | LOCK_NB) != 0;

  flock (fd, LOCK_UN);
  fstat (fd, seen);
  return held || seen->st_mtim.tv_sec != before.tv_sec || seen->st_mtim.tv_nsec != before.tv_nsec;
}

int
skerry_relay_keep (char **arguments)
{
  int fd = open (SKERRY_SPOOL_PATH, O_RDONLY | O_DIRECTORY);
  struct stat seen;
  unsigned long shortest = FIRST_WAIT;
  unsigned long idle = 0;

  if (fd < 0 || fstat (fd, &seen) != 0)
    return skerry_relay_fail (SKERRY_SPOOL_PATH);

  for (unsigned long lifetime = read_lifetime (); lifetime == 0 || idle <= lifetime || idle < shortest;
       lifetime = read_lifetime ())
    {
      unsigned long step = lifetime / STEPS_IN_LIFETIME + 1;

      step = lifetime == 0 || step > LONGEST_STEP ? LONGEST_STEP : step;
      sleep (step);
      idle += step;
      if (is_used (fd, &seen))
        idle = shortest = 0;
    }
  return EXIT_SUCCESS;
}

int
skerry_relay_sleep (char **arguments)
{
  sleep (strtoul (arguments[0], NULL, 10));
  return EXIT_SUCCESS;
}
