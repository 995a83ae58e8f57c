#include "relay/skerry-relay-memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CGROUP_1 "/sys/fs/cgroup/memory/"
#define CGROUP_2 "/sys/fs/cgroup/"
/* Version 1 writes "no limit" as a number just below 2 to the 63rd. */
#define NO_LIMIT (1ULL << 62)

/* The number that follows @label in the file. */
static unsigned long long
read_number (const char *path, const char *label)
{
  char text[512];
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return 0;

  ssize_t count = read (fd, text, sizeof text - 1);

  close (fd);
  text[count > 0 ? count : 0] = '\0';

  const char *found = strstr (text, label);

  return found != NULL ? strtoull (found + strlen (label), NULL, 10) : 0;
}

unsigned long long
skerry_memory_count_kills (void)
{
  return read_number (CGROUP_2 "memory.events", "\noom_kill ")
             ?: read_number (CGROUP_1 "memory.oom_control", "\noom_kill ");
}

unsigned long long
skerry_memory_get_limit (void)
{
  unsigned long long limit =
      read_number (CGROUP_2 "memory.max", "") ?: read_number (CGROUP_1 "memory.limit_in_bytes", "");

  return limit < NO_LIMIT ? limit : 0;
}
