/* One end of a workspace: serves a folder as skerry-sync-protocol.h says. The same code runs in the container for the
 * copy, and beside the project. It decides nothing; Skerry does. */
#include "relay/skerry-buffer.h"
#include "relay/skerry-relay-exec-ops.h"
#include "relay/skerry-sync-files.h"
#include "relay/skerry-sync-index.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_LIST_DEPTH 256

typedef struct
{
  const char *folder;
  int root;
  int root_error;
  SkerrySyncIndex *index;
  bool is_watching;
  bool has_woken;

  /* Requests that came together share their folder for as long as it is the same one. */
  SkerryPlace place;
  bool has_place;
  char place_path[SKERRY_SYNC_MAX_PATH + 1];

  SkerrySyncMessage request;
  char path[SKERRY_SYNC_MAX_PATH + 1];
} Server;

static uint8_t piece[SKERRY_SYNC_MAX_PIECE];

static struct
{
  uint8_t data[SKERRY_SYNC_MAX_PIECE];
  size_t start;
  size_t end;
} input;

static void
send_message (SkerrySyncType type, const char *path, int status, const SkerryFileState *state)
{
  SkerrySyncMessage message = { type, strlen (path), status, .state = *state };

  fwrite (&message, sizeof message, 1, stdout);
  fputs (path, stdout);
}

static void
send_entry (const char *path, const SkerryFileState *state)
{
  send_message (SKERRY_SYNC_ENTRY, path, 0, state);
}

static void
send_number (uint32_t number)
{
  fwrite (&number, sizeof number, 1, stdout);
}

/* False once the input has ended. Answers go out only when there is nothing more to read, so that many share a write.
 */
static bool
receive (void *buffer, size_t size)
{
  for (size_t done = 0; done < size;)
    {
      if (input.start == input.end)
        {
          ssize_t count = fflush (stdout) == 0 ? read (STDIN_FILENO, input.data, sizeof input.data) : 0;

          if (count <= 0)
            return false;
          input.start = 0;
          input.end = count;
        }

      size_t count = input.end - input.start < size - done ? input.end - input.start : size - done;

      memcpy ((uint8_t *) buffer + done, input.data + input.start, count);
      input.start += count;
      done += count;
    }
  return true;
}

/* The length of the next piece, or 0 at the end, where @cause becomes the sender's errno unless it is set already. */
static size_t
receive_piece (int *cause)
{
  uint32_t length;
  uint32_t status = EPIPE;

  if (!receive (&length, sizeof length) || length > sizeof piece)
    status = EPIPE;
  else if (length > 0 && receive (piece, length))
    return length;
  else if (length == 0)
    receive (&status, sizeof status);
  if (*cause == 0)
    *cause = (int) status;
  return 0;
}

static int
write_all (int fd, const uint8_t *data, size_t length)
{
  for (ssize_t count; length > 0; data += count, length -= count)
    if ((count = write (fd, data, length)) < 0)
      return errno;
  return 0;
}

/* The content has to be taken even if @cause says that there is nowhere to put it. */
static int
put_content (Server *self, SkerryPlace *place, int cause, SkerryFileState *result)
{
  const SkerryFileState *wanted = &self->request.state;
  bool is_link = S_ISLNK (wanted->mode);
  char target[PATH_MAX] = "";
  SkerryDraft draft = { .fd = -1 };

  if (cause == 0 && !is_link)
    cause = S_ISREG (wanted->mode) ? skerry_draft_create (&draft, place, NULL) : EINVAL;
  for (size_t length; (length = receive_piece (&cause)) > 0;)
    if (cause == 0 && !is_link)
      cause = write_all (draft.fd, piece, length);
    else if (cause == 0 && (strlen (target) + length >= sizeof target || memchr (piece, 0, length) != NULL))
      cause = EINVAL;
    else if (cause == 0)
      strncat (target, (char *) piece, length);
  if (cause == 0 && is_link)
    cause = skerry_draft_create (&draft, place, target);
  else if (cause == 0 && (wanted->flags & SKERRY_FILE_DURABLE) && fsync (draft.fd) != 0 && errno != EINVAL)
    cause = errno;
  if (cause == 0)
    return skerry_draft_install (&draft, place, self->request.expected, wanted, result);
  if (draft.fd >= 0)
    skerry_draft_discard (&draft, place);
  return cause;
}

static int
put_folder (Server *self, SkerryPlace *place, SkerryFileState *result)
{
  uint64_t expected = self->request.expected;
  mode_t mode = self->request.state.mode;
  int cause = ESTALE;

  if (expected == SKERRY_STAMP_ABSENT || expected == SKERRY_STAMP_ANY)
    cause = skerry_place_make_folder (place, mode, result);
  if (cause == ESTALE && expected != SKERRY_STAMP_ABSENT)
    cause = skerry_place_set_folder_mode (place, expected, mode, result);
  return cause;
}

static void
send_piece (size_t length)
{
  send_number (length);
  fwrite (piece, length, 1, stdout);
}

static void
send_end (int status)
{
  send_number (0);
  send_number (status);
}

static int
send_link (const SkerryPlace *place, const SkerryFileState *state)
{
  ssize_t length = readlinkat (place->folder, place->name, (char *) piece, PATH_MAX);
  SkerryFileState after;

  if (length <= 0 || skerry_place_stat (place, &after) != 0 || after.stamp != state->stamp)
    return ESTALE;
  after.size = length;
  send_message (SKERRY_SYNC_DONE, "", 0, &after);
  send_piece (length);
  send_end (0);
  return 0;
}

/* If this gives 0, it has answered. */
static int
send_details (const SkerryPlace *place)
{
  struct stat status;

  if (fstatat (place->folder, place->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return errno;

  SkerryFileState state = skerry_file_state_from (&status);
  SkerryFileDetails details = { status.st_ctim.tv_sec,  status.st_ctim.tv_nsec, status.st_mtim.tv_sec,
                                status.st_mtim.tv_nsec, status.st_dev,          status.st_ino,
                                status.st_mode,         status.st_uid,          status.st_gid,
                                status.st_size };

  state.size = sizeof details;
  memcpy (piece, &details, sizeof details);
  send_message (SKERRY_SYNC_DONE, "", 0, &state);
  send_piece (sizeof details);
  send_end (0);
  return 0;
}

/* If this gives 0, it has answered. */
static int
send_content (const SkerryPlace *place, SkerryFileState *state)
{
  struct stat after;
  int cause = skerry_place_stat (place, state);

  if (cause != 0 || state->mode == 0)
    return cause ?: ENOENT;
  if (!S_ISREG (state->mode))
    return S_ISLNK (state->mode) ? send_link (place, state) : ESTALE;

  int fd = skerry_place_open_file (place, state);

  if (fd < 0)
    return errno == ELOOP || errno == EWOULDBLOCK ? ESTALE : errno;
  send_message (SKERRY_SYNC_DONE, "", 0, state);
  for (uint64_t left = state->size; left > 0 && cause == 0 && !ferror (stdout);)
    {
      ssize_t count = read (fd, piece, left < sizeof piece ? left : sizeof piece);

      if (count <= 0)
        cause = count == 0 ? ESTALE : errno;
      else
        send_piece (count);
      left -= count > 0 ? count : 0;
    }
  if (cause == 0 && (fstat (fd, &after) != 0 || skerry_file_state_from (&after).stamp != state->stamp))
    cause = ESTALE;
  send_end (cause);
  close (fd);
  return 0;
}

/* Takes @fd, and appends to @path. */
static int
send_listing (int fd, char *path, unsigned depth)
{
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;
  size_t length = strlen (path);
  int cause = 0;

  if (folder == NULL)
    return errno;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    {
      const char *name = entry->d_name;
      SkerryFileState state;

      if (strcmp (name, ".") == 0 || strcmp (name, "..") == 0 || skerry_draft_clean_up (fd, name) ||
          skerry_place_stat (&(SkerryPlace){ fd, name, .guard = -1 }, &state) != 0 || state.mode == 0)
        continue;
      if (length + 1 + strlen (name) > SKERRY_SYNC_MAX_PATH || depth > MAX_LIST_DEPTH)
        {
          cause = ENAMETOOLONG;
          continue;
        }
      snprintf (path + length, SKERRY_SYNC_MAX_PATH + 1 - length, "%s%s", length > 0 ? "/" : "", name);
      send_entry (path, &state);
      if (S_ISDIR (state.mode))
        cause =
            send_listing (openat (fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path, depth + 1) ?: cause;
    }
  path[length] = '\0';
  closedir (folder);
  return cause;
}

/* A folder that was moved, removed or unmounted must not look as if its files were. */
static int
check_root (const Server *self)
{
  int fd = self->root >= 0 ? skerry_open_root (self->folder) : -1;
  struct stat first;
  struct stat now;

  if (fd < 0)
    return self->root >= 0 ? errno : self->root_error;

  bool is_same = fstat (self->root, &first) == 0 && fstat (fd, &now) == 0 && first.st_dev == now.st_dev &&
                 first.st_ino == now.st_ino;

  close (fd);
  return is_same ? 0 : ESTALE;
}

static int
answer_for_folder (Server *self, SkerryFileState *result)
{
  int cause = check_root (self);

  if (cause != 0)
    return cause;
  switch (self->request.type)
    {
    case SKERRY_SYNC_RULE:
      skerry_sync_index_add_rule (self->index, self->path, self->request.state.flags & SKERRY_FILE_LEFT_OUT);
      return 0;
    case SKERRY_SYNC_WATCH:
      self->is_watching = true;
      self->has_woken = false;
      skerry_sync_index_start (self->index, self->request.state.flags);
      return check_root (self);
    case SKERRY_SYNC_CHANGES:
      self->has_woken = false;
      skerry_sync_index_update (self->index);
      return check_root (self);
    case SKERRY_SYNC_LIST:
      return send_listing (skerry_open_below (self->root, self->path), self->path, 0);
    default:
      *result = skerry_describe_root (self->root);
      return 0;
    }
}

static int
describe (Server *self, const SkerryPlace *place, SkerryFileState *result)
{
  int cause = skerry_place_stat (place, result);

  if (result->mode != 0)
    result->flags |= skerry_sync_index_classify (self->index, self->path, place->folder, place->name, result->mode);
  if (S_ISREG (result->mode) && skerry_place_is_busy (place))
    result->flags |= SKERRY_FILE_BUSY;
  return cause;
}

static void
leave_place (Server *self)
{
  if (self->has_place)
    skerry_place_close (&self->place);
  self->has_place = false;
}

static int
enter_place (Server *self)
{
  const char *slash = strrchr (self->path, '/');
  int length = slash != NULL ? (int) (slash - self->path) + 1 : 0;

  if (self->has_place && self->place.folder >= 0 && strncmp (self->place_path, self->path, length) == 0 &&
      self->place_path[length] == '\0')
    return skerry_place_reuse (&self->place, self->path);

  leave_place (self);
  self->has_place = true;
  snprintf (self->place_path, sizeof self->place_path, "%.*s", length, self->path);
  return skerry_place_open (&self->place, self->root, self->path, self->request.state.flags & SKERRY_FILE_MAKE_PARENTS);
}

static void
answer_for_path (Server *self)
{
  const SkerrySyncMessage *request = &self->request;
  SkerryFileState result = { 0 };
  SkerryPlace *place = &self->place;
  int cause = enter_place (self);
  bool is_change = request->type == SKERRY_SYNC_PUT || request->type == SKERRY_SYNC_REMOVE;

  if (request->type == SKERRY_SYNC_PUT && !S_ISDIR (request->state.mode))
    cause = put_content (self, place, cause, &result);
  else if (cause != 0)
    cause = request->type == SKERRY_SYNC_STAT && (cause == ENOENT || cause == ENOTDIR) ? 0 : cause;
  else if (request->type == SKERRY_SYNC_PUT)
    cause = put_folder (self, place, &result);
  else if (request->type == SKERRY_SYNC_REMOVE)
    cause = skerry_place_remove (place, request->expected, request->state.flags);
  else if (request->type == SKERRY_SYNC_READ)
    cause = request->state.flags & SKERRY_FILE_DETAILS ? send_details (place) : send_content (place, &result);
  else
    cause = describe (self, place, &result);
  /* A folder that was made writable has to get its mode back before anything looks at it. */
  if (input.start == input.end || place->locked_mode != 0)
    leave_place (self);

  if (is_change && cause == 0 && self->is_watching)
    skerry_sync_index_note (self->index, self->path, result.stamp);
  else if (cause == 0 && self->is_watching)
    skerry_sync_index_note_seen (self->index, self->path, result.stamp);
  if (request->type != SKERRY_SYNC_READ || cause != 0)
    send_message (SKERRY_SYNC_DONE, "", cause, &result);
}

static bool
answer (Server *self)
{
  SkerrySyncMessage *request = &self->request;
  SkerryFileState result = { 0 };

  if (!receive (request, sizeof *request) || request->path_length > SKERRY_SYNC_MAX_PATH ||
      !receive (self->path, request->path_length) || request->type == 0 || request->type > SKERRY_SYNC_REMOVE)
    return false;
  self->path[request->path_length] = '\0';

  if (request->type > SKERRY_SYNC_STAT || (request->type == SKERRY_SYNC_STAT && request->path_length > 0))
    answer_for_path (self);
  else
    {
      leave_place (self);

      int cause = answer_for_folder (self, &result);

      send_message (SKERRY_SYNC_DONE, "", cause, &result);
    }
  return true;
}

/* Until a request comes. */
static void
wait_and_watch (Server *self)
{
  while (input.start == input.end && self->is_watching && fflush (stdout) == 0)
    {
      struct pollfd watches[] = { { STDIN_FILENO, POLLIN }, { skerry_sync_index_get_fd (self->index), POLLIN } };
      int count = poll (watches, 2, self->has_woken ? -1 : skerry_sync_index_get_interval (self->index));
      bool has_changes = count == 0 || (watches[1].revents != 0 && skerry_sync_index_take_events (self->index));

      if (has_changes && !self->has_woken)
        send_message (SKERRY_SYNC_WAKE, "", 0, &(SkerryFileState){ 0 });
      self->has_woken |= has_changes;
      if (watches[0].revents != 0)
        return;
    }
}

int
skerry_relay_sync (char **arguments)
{
  static Server server;
  static char output[SKERRY_SYNC_MAX_PIECE];

  /* Keeps the sandbox's other processes from opening the stream through /proc. */
  prctl (PR_SET_DUMPABLE, 0);
  signal (SIGPIPE, SIG_IGN);
  /* It tells that a lease is wanted back, and that happens within the same request anyway. */
  signal (SIGIO, SIG_IGN);
  setvbuf (stdout, output, _IOFBF, sizeof output);
  fcntl (STDIN_FILENO, F_SETPIPE_SZ, 4 * SKERRY_SYNC_MAX_PIECE);
  fcntl (STDOUT_FILENO, F_SETPIPE_SZ, 4 * SKERRY_SYNC_MAX_PIECE);
  skerry_relay_hold ();

  server.folder = arguments[0];
  server.root = skerry_open_root (server.folder);
  server.root_error = errno;
  server.index = skerry_sync_index_new (server.root, send_entry);
  fputs (SKERRY_SYNC_GREETING, stdout);
  do
    wait_and_watch (&server);
  while (answer (&server));
  return EXIT_SUCCESS;
}
