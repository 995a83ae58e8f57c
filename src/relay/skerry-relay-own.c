/* Hands a sandbox's volumes to its user. It runs in a helper container that mounts nothing else. */
#include "relay/skerry-relay-exec-ops.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_OPEN_FOLDERS 32

static uid_t uid;
static gid_t gid;

/* Changing an owner changes the file's stamp, so one that is right already is left alone. */
static int
own_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  if (type == FTW_NS || (status->st_uid == uid && status->st_gid == gid))
    return 0;
  return lchown (path, uid, gid) == 0 || errno == ENOENT ? 0 : skerry_relay_fail (path);
}

/* Where that fails, the runtime says why when it mounts something there. */
static void
make_folders (char *path)
{
  for (char *slash = strchr (path + 1, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      *slash = '\0';
      mkdir (path, 0755);
      *slash = '/';
    }
}

int
skerry_relay_own (char **arguments)
{
  char *rest;

  uid = strtoul (arguments[0], &rest, 10);
  gid = strtoul (rest + (*rest == ':'), NULL, 10);
  for (char **path = arguments + 2; *path != NULL; path++)
    make_folders (*path);

  int result = nftw (arguments[1], own_entry, MAX_OPEN_FOLDERS, FTW_PHYS);

  return result < 0 ? skerry_relay_fail (arguments[1]) : result;
}
