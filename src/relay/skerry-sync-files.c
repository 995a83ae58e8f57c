#include "relay/skerry-sync-files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS INT64_C (1000000000)
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
/* It may have become a pipe since it was looked at. */
#define FILE_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
/* Longer than any tick of the kernel's clock. */
#define LONGEST_TICK (NANOSECONDS / 50)
#define LOCK_TRIES 100
#define ASIDE_PREFIX SKERRY_SYNC_DRAFT_PREFIX "aside-"
#define RECOVERED_PREFIX "recovered-by-skerry-"

static int
close_and_keep_errno (int fd)
{
  int cause = errno;

  if (fd >= 0)
    close (fd);
  errno = cause;
  return cause;
}

/* What root writes belongs to the owner of the folder. Without the right to give it away, it stays root's. */
static bool
give_to_owner (int folder, const char *name)
{
  struct stat status;

  return geteuid () == 0 && fstat (folder, &status) == 0 && (status.st_uid != 0 || status.st_gid != 0) &&
         fchownat (folder, name, status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool
is_plain_name (const char *name)
{
  return name[0] != '\0' && strcmp (name, ".") != 0 && strcmp (name, "..") != 0;
}

/* Opens the folder that the first @length bytes of @path name. */
static int
walk (int root, const char *path, size_t length, bool make)
{
  int fd = openat (root, ".", O_PATH | O_CLOEXEC);

  for (size_t at = 0; fd >= 0 && at < length;)
    {
      char name[NAME_MAX + 1];
      size_t size = strcspn (path + at, "/");
      int parent = fd;

      snprintf (name, sizeof name, "%.*s", (int) size, path + at);
      at += size + 1;
      errno = size > NAME_MAX ? ENAMETOOLONG : EINVAL;
      fd = -1;
      if (size <= NAME_MAX && is_plain_name (name))
        {
          if (make && mkdirat (parent, name, ACCESSPERMS) == 0)
            give_to_owner (parent, name);
          fd = openat (parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        }
      close_and_keep_errno (parent);
    }
  return fd;
}

int
skerry_open_below (int root, const char *path)
{
  int handle = walk (root, path, strlen (path), false);
  int fd = handle >= 0 ? openat (handle, ".", FOLDER_FLAGS) : -1;

  close_and_keep_errno (handle);
  return fd;
}

int
skerry_open_root (const char *path)
{
  int top = open ("/", O_PATH | O_CLOEXEC);
  /* A folder above this project may be another sandbox's project, so no link is followed here either. */
  int fd = skerry_open_below (top, path + strspn (path, "/"));

  close_and_keep_errno (top);
  return fd;
}

static uint64_t
mix (const uint64_t *values, size_t count)
{
  uint64_t hash = 0;

  for (size_t i = 0; i < count; i++)
    {
      hash = (hash ^ values[i]) * UINT64_C (0x9e3779b97f4a7c15);
      hash ^= hash >> 29;
      hash *= UINT64_C (0xbf58476d1ce4e5b9);
      hash ^= hash >> 32;
    }
  return hash <= SKERRY_STAMP_UNKNOWN || hash == SKERRY_STAMP_ANY ? SKERRY_STAMP_UNKNOWN + 1 : hash;
}

SkerryFileState
skerry_describe_root (int root)
{
  struct statx status = { 0 };
  struct statvfs space;

  statx (root, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status);

  const uint64_t marks[] = { status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec };
  bool knows_space = fstatvfs (root, &space) == 0 && space.f_blocks > 0;

  return (SkerryFileState){
    .mode = status.stx_mode,
    .size = knows_space ? (uint64_t) space.f_bavail * space.f_frsize : UINT64_MAX,
    .stamp = mix (marks, sizeof marks / sizeof *marks),
  };
}

int
skerry_place_open (SkerryPlace *self, int root, const char *path, bool make_parents)
{
  const char *slash = strrchr (path, '/');

  *self = (SkerryPlace){ -1, slash != NULL ? slash + 1 : path, .guard = -1 };
  if (!is_plain_name (self->name))
    return EINVAL;
  self->folder = walk (root, path, slash != NULL ? slash - path : 0, make_parents);
  return self->folder >= 0 ? 0 : errno;
}

int
skerry_place_reuse (SkerryPlace *self, const char *path)
{
  const char *slash = strrchr (path, '/');

  self->name = slash != NULL ? slash + 1 : path;
  return is_plain_name (self->name) ? 0 : EINVAL;
}

static void
begin_writing (SkerryPlace *self)
{
  struct stat status;

  if (self->guard >= 0)
    return;
  self->guard = openat (self->folder, ".", FOLDER_FLAGS);
  /* Only a relay that is removing a draft holds the other kind of lock for long enough to matter. */
  for (int i = 0; i < LOCK_TRIES && flock (self->guard, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
    sched_yield ();
  if (fstat (self->folder, &status) == 0 && (status.st_mode & S_IWUSR) == 0 &&
      fchmodat (self->folder, ".", (status.st_mode & ALLPERMS) | S_IWUSR, 0) == 0)
    self->locked_mode = status.st_mode;
}

void
skerry_place_close (SkerryPlace *self)
{
  if (self->locked_mode != 0)
    fchmodat (self->folder, ".", self->locked_mode & ALLPERMS, 0);
  close_and_keep_errno (self->guard);
  close_and_keep_errno (self->folder);
}

static int64_t
to_nanoseconds (const struct timespec *time)
{
  /* Unsigned, since a file may claim any date. */
  return (int64_t) ((uint64_t) time->tv_sec * NANOSECONDS + time->tv_nsec);
}

SkerryFileState
skerry_file_state_from (const struct stat *status)
{
  /* A program can set the modification time, but not the change time. */
  const uint64_t marks[] = { status->st_mode, status->st_ino, status->st_size, to_nanoseconds (&status->st_mtim),
                             to_nanoseconds (&status->st_ctim) };

  if (S_ISDIR (status->st_mode))
    return (SkerryFileState){ .mode = status->st_mode, .stamp = mix (marks, 1) };
  return (SkerryFileState){
    .mode = status->st_mode,
    .flags = S_ISREG (status->st_mode) || S_ISLNK (status->st_mode) ? 0 : SKERRY_FILE_SPECIAL,
    .size = status->st_size,
    .modified = to_nanoseconds (&status->st_mtim),
    .stamp = mix (marks, sizeof marks / sizeof *marks),
  };
}

int
skerry_place_stat (const SkerryPlace *self, SkerryFileState *state)
{
  struct stat status;

  *state = (SkerryFileState){ 0 };
  if (fstatat (self->folder, self->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return errno == ENOENT || errno == ENAMETOOLONG ? 0 : errno;
  *state = skerry_file_state_from (&status);
  return 0;
}

/* The kernel grants a read lease only while nobody has the file open for writing, and makes whoever then opens it wait.
 * Gives the descriptor that holds it, or -1. Not every file system has leases. */
static int
take_lease (const SkerryPlace *self, bool *is_busy)
{
  int fd = openat (self->folder, self->name, FILE_FLAGS);

  *is_busy = false;
  if (fd < 0 || fcntl (fd, F_SETLEASE, F_RDLCK) == 0)
    return fd;

  bool was_refused = errno == EAGAIN;
  struct flock lock = { .l_type = F_WRLCK };
  struct statfs volume = { 0 };

  /* Network file systems refuse most leases in the same words, so there only a lock counts. */
  fstatfs (fd, &volume);
  if (was_refused && volume.f_type != NFS_SUPER_MAGIC && volume.f_type != CIFS_SUPER_MAGIC &&
      volume.f_type != SMB2_SUPER_MAGIC)
    *is_busy = true;
  else
    *is_busy = fcntl (fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close (fd);
  return -1;
}

bool
skerry_place_is_busy (const SkerryPlace *self)
{
  bool is_busy;

  close_and_keep_errno (take_lease (self, &is_busy));
  return is_busy;
}

/* A file that is written again within one tick of the kernel's clock keeps its times. */
static void
wait_for_next_tick (const struct timespec *changed)
{
  for (struct timespec now; clock_gettime (CLOCK_REALTIME_COARSE, &now) == 0;)
    {
      int64_t ahead = to_nanoseconds (changed) - to_nanoseconds (&now);

      if (ahead < 0 || ahead > LONGEST_TICK)
        return;
      nanosleep (&(struct timespec){ .tv_nsec = NANOSECONDS / 2000 }, NULL);
    }
}

int
skerry_place_open_file (const SkerryPlace *self, SkerryFileState *state)
{
  int fd = openat (self->folder, self->name, FILE_FLAGS);
  struct stat status;

  if (fd < 0)
    return -1;
  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    {
      close (fd);
      errno = ESTALE;
      return -1;
    }
  wait_for_next_tick (&status.st_ctim);
  *state = skerry_file_state_from (&status);
  return fd;
}

static void
choose_draft_name (char *name, size_t size)
{
  static uint64_t number;

  if (number == 0 && getrandom (&number, sizeof number, 0) < 0)
    number = (uint64_t) getpid () << 32;
  snprintf (name, size, SKERRY_SYNC_DRAFT_PREFIX "%016llx", (unsigned long long) ++number);
}

int
skerry_draft_create (SkerryDraft *self, SkerryPlace *place, const char *link_target)
{
  choose_draft_name (self->name, sizeof self->name);
  self->fd = -1;
  begin_writing (place);
  if (link_target == NULL)
    self->fd = openat (place->folder, self->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (link_target != NULL ? symlinkat (link_target, place->folder, self->name) != 0 : self->fd < 0)
    return errno;
  give_to_owner (place->folder, self->name);
  return 0;
}

void
skerry_draft_discard (SkerryDraft *self, const SkerryPlace *place)
{
  unlinkat (place->folder, self->name, 0);
  close_and_keep_errno (self->fd);
  self->fd = -1;
}

/* Like a stamp, but renaming leaves it as it is. */
static uint64_t
sign (const struct stat *status)
{
  const uint64_t marks[] = { status->st_ino, status->st_size, to_nanoseconds (&status->st_mtim) };

  return mix (marks, sizeof marks / sizeof *marks);
}

/* A program may save or open a file between the check and the step that takes it away. So that step only moves it
 * aside, under a name that says which two versions may be thrown away: the one that was saved, and its replacement. */
static void
choose_aside_name (char *name, size_t size, const struct stat *claimed, const struct stat *made)
{
  snprintf (name, size, ASIDE_PREFIX "%016" PRIx64 "-%016" PRIx64, sign (claimed), sign (made));
}

/* Any other version, or one that a program is about to write to, is somebody's work that lost its name in a race. It
 * gets one that they will see. */
static void
dispose_of_aside (int folder, const char *name)
{
  char signature[32];
  char recovered[64];
  struct stat status;

  if (fstatat (folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return;
  snprintf (signature, sizeof signature, "%016" PRIx64, sign (&status));
  snprintf (recovered, sizeof recovered, RECOVERED_PREFIX "%s", signature);
  if (strstr (name, signature) != NULL &&
      !(S_ISREG (status.st_mode) && skerry_place_is_busy (&(SkerryPlace){ folder, name, .guard = -1 })))
    unlinkat (folder, name, 0);
  else
    renameat (folder, name, folder, recovered);
}

bool
skerry_draft_clean_up (int folder, const char *name)
{
  if (strncmp (name, SKERRY_SYNC_DRAFT_PREFIX, strlen (SKERRY_SYNC_DRAFT_PREFIX)) != 0)
    return false;

  /* Another sandbox on the same project may be writing it. */
  int guard = openat (folder, ".", FOLDER_FLAGS);
  bool is_abandoned = flock (guard, LOCK_EX | LOCK_NB) == 0;

  if (is_abandoned && strncmp (name, ASIDE_PREFIX, strlen (ASIDE_PREFIX)) == 0)
    dispose_of_aside (folder, name);
  else if (is_abandoned)
    unlinkat (folder, name, 0);
  close_and_keep_errno (guard);
  return true;
}

static int
set_time (int folder, const char *name, int64_t modified)
{
  int64_t rest = (modified % NANOSECONDS + NANOSECONDS) % NANOSECONDS;
  const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
                                    { modified / NANOSECONDS - (modified % NANOSECONDS < 0), rest } };

  return modified == 0 || utimensat (folder, name, times, AT_SYMLINK_NOFOLLOW) == 0 || errno == EPERM ? 0 : errno;
}

static int
set_mode (int fd, mode_t mode)
{
  /* Some file systems have no modes. */
  return fchmod (fd, mode & ALLPERMS) == 0 || errno == EPERM || errno == ENOTSUP ? 0 : errno;
}

static int
rename_to_free_name (int folder, const char *from, const char *to)
{
  if (renameat2 (folder, from, folder, to, RENAME_NOREPLACE) == 0)
    return 0;
  /* NFS lacks the flag, but a new link fails in the same way if the name is taken. */
  if (errno == EINVAL && linkat (folder, from, folder, to, 0) == 0)
    return unlinkat (folder, from, 0) == 0 ? 0 : errno;
  return errno == EEXIST ? ESTALE : errno;
}

/* Checks that the place holds the version @expected, and with SKERRY_FILE_UNLESS_BUSY keeps writers out through
 * @lease. */
static int
claim (const SkerryPlace *self, uint64_t expected, SkerryFileFlags flags, struct stat *status, int *lease)
{
  bool is_busy = false;

  *lease = -1;
  if (fstatat (self->folder, self->name, status, AT_SYMLINK_NOFOLLOW) != 0)
    return errno == ENOENT ? ESTALE : errno;
  if (S_ISREG (status->st_mode) && (flags & SKERRY_FILE_UNLESS_BUSY))
    *lease = take_lease (self, &is_busy);
  if (*lease >= 0 && fstat (*lease, status) != 0)
    return errno;
  if (expected != SKERRY_STAMP_ANY && skerry_file_state_from (status).stamp != expected)
    return ESTALE;
  return is_busy ? EBUSY : 0;
}

static bool
is_still_claimed (int folder, const char *name, const struct stat *claimed, int lease)
{
  struct stat status;

  return fstatat (folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && sign (&status) == sign (claimed) &&
         (lease < 0 || fcntl (lease, F_GETLEASE) == F_RDLCK);
}

static int
swap_in (const SkerryDraft *self, const SkerryPlace *place, const struct stat *claimed, int lease)
{
  int folder = place->folder;
  char aside[64];
  struct stat made;
  int cause = 0;

  if (fstatat (folder, self->name, &made, AT_SYMLINK_NOFOLLOW) != 0)
    return errno;
  choose_aside_name (aside, sizeof aside, claimed, &made);
  if (renameat (folder, self->name, folder, aside) != 0)
    return errno;

  if (renameat2 (folder, aside, folder, place->name, RENAME_EXCHANGE) != 0)
    cause = errno == EINVAL && renameat (folder, aside, folder, place->name) == 0 ? 0 : errno;
  else if (!is_still_claimed (folder, aside, claimed, lease))
    {
      /* If the name has gone meanwhile, the file has a use for it again. */
      if (renameat2 (folder, aside, folder, place->name, RENAME_EXCHANGE) != 0)
        rename_to_free_name (folder, aside, place->name);
      cause = ESTALE;
    }
  dispose_of_aside (folder, aside);
  return cause == ENOENT ? ESTALE : cause;
}

static int
replace (const SkerryDraft *self, const SkerryPlace *place, uint64_t expected, SkerryFileFlags flags)
{
  struct stat claimed;
  int lease;

  if (expected == SKERRY_STAMP_ABSENT)
    return rename_to_free_name (place->folder, self->name, place->name);
  if (expected == SKERRY_STAMP_ANY)
    return renameat (place->folder, self->name, place->folder, place->name) == 0 ? 0 : errno;

  int cause = claim (place, expected, flags, &claimed, &lease);

  if (cause == 0)
    cause = S_ISDIR (claimed.st_mode) ? EISDIR : swap_in (self, place, &claimed, lease);
  close_and_keep_errno (lease);
  return cause;
}

int
skerry_draft_install (SkerryDraft *self, SkerryPlace *place, uint64_t expected, const SkerryFileState *wanted,
                      SkerryFileState *result)
{
  struct stat made;
  struct stat installed;
  int cause = self->fd >= 0 ? set_mode (self->fd, wanted->mode) : 0;

  /* File systems do this by themselves before a plain rename over a file, so that a crash leaves no empty one. */
  if (self->fd >= 0 && expected != SKERRY_STAMP_ABSENT)
    sync_file_range (self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
  /* A file that is open for writing cannot be run, and NFS reports a full disk only here. */
  if (self->fd >= 0 && close (self->fd) != 0 && cause == 0)
    cause = errno;
  self->fd = -1;
  if (cause == 0)
    cause = set_time (place->folder, self->name, wanted->modified);
  if (cause == 0 && fstatat (place->folder, self->name, &made, AT_SYMLINK_NOFOLLOW) != 0)
    cause = errno;
  if (cause == 0)
    cause = replace (self, place, expected, wanted->flags);
  if (cause != 0)
    {
      skerry_draft_discard (self, place);
      return cause;
    }

  /* If a program has changed it already, the stamp must not be that of its version. */
  bool is_ours = fstatat (place->folder, place->name, &installed, AT_SYMLINK_NOFOLLOW) == 0 &&
                 installed.st_ino == made.st_ino && installed.st_mode == made.st_mode &&
                 installed.st_size == made.st_size &&
                 to_nanoseconds (&installed.st_mtim) == to_nanoseconds (&made.st_mtim);

  *result = skerry_file_state_from (is_ours ? &installed : &made);
  return 0;
}

int
skerry_place_make_folder (SkerryPlace *self, mode_t mode, SkerryFileState *result)
{
  begin_writing (self);
  if (mkdirat (self->folder, self->name, (mode & ACCESSPERMS) | S_IRWXU) != 0)
    return errno == EEXIST ? ESTALE : errno;
  give_to_owner (self->folder, self->name);

  int fd = openat (self->folder, self->name, FOLDER_FLAGS);
  struct stat status = { .st_mode = mode };

  /* The set-group-ID bit is handed down from the folder above. */
  if (fd >= 0 && fstat (fd, &status) == 0 && set_mode (fd, mode | (status.st_mode & S_ISGID)) == 0)
    fstat (fd, &status);
  close_and_keep_errno (fd);
  *result = skerry_file_state_from (&status);
  return 0;
}

int
skerry_place_set_folder_mode (SkerryPlace *self, uint64_t expected, mode_t mode, SkerryFileState *result)
{
  int fd = openat (self->folder, self->name, FOLDER_FLAGS);
  struct stat status;
  int cause = 0;

  if (fd < 0)
    return errno == ENOENT || errno == ENOTDIR ? ESTALE : errno;
  if (fstat (fd, &status) != 0 || (expected != SKERRY_STAMP_ANY && skerry_file_state_from (&status).stamp != expected))
    cause = ESTALE;
  else if ((cause = set_mode (fd, mode | (status.st_mode & S_ISGID))) == 0 && fstat (fd, &status) == 0)
    *result = skerry_file_state_from (&status);
  close (fd);
  return cause;
}

static int
remove_file (const SkerryPlace *self, const struct stat *claimed, int lease)
{
  char aside[64];

  choose_aside_name (aside, sizeof aside, claimed, claimed);
  /* A full disk may have no room for the new name. */
  if (renameat (self->folder, self->name, self->folder, aside) != 0)
    return errno == ENOSPC && unlinkat (self->folder, self->name, 0) == 0 ? 0 : errno == ENOENT ? ESTALE : errno;

  bool is_claimed = is_still_claimed (self->folder, aside, claimed, lease);

  if (!is_claimed)
    rename_to_free_name (self->folder, aside, self->name);
  dispose_of_aside (self->folder, aside);
  return is_claimed ? 0 : ESTALE;
}

int
skerry_place_remove (SkerryPlace *self, uint64_t expected, SkerryFileFlags flags)
{
  struct stat claimed;
  int lease;
  int cause = claim (self, expected, flags, &claimed, &lease);

  begin_writing (self);
  if (cause == 0 && S_ISDIR (claimed.st_mode))
    cause = unlinkat (self->folder, self->name, AT_REMOVEDIR) == 0 ? 0 : errno;
  else if (cause == 0)
    cause = remove_file (self, &claimed, lease);
  close_and_keep_errno (lease);
  return cause;
}
