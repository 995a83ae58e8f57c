#include "config.h"

#include "workspace/sync/skerry-endpoint.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/skerry-cancellation.h"
#include "base/skerry-error.h"
#include "link/skerry-link.h"

/* With nothing moving in either direction. */
#define PATIENCE_SECONDS 60
#define BUFFER_SIZE ((gsize) 256 * 1024)
#define MAX_ERRNO 4095

struct _SkerryEndpoint
{
  GIOStream *stream;
  GSubprocess *relay; /* On this computer, or NULL. */
  GCancellable *cancellable;
  GMainContext *context; /* For waiting. */
  GError *failure;
  gboolean is_awake;
  guint64 announced; /* The size that the last answer gave. */

  GByteArray *output;
  guint8 *input;
  gsize input_start;
  gsize input_end;
};

static GPollableInputStream *
get_input (SkerryEndpoint *self)
{
  return G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (self->stream));
}

static int
fail (SkerryEndpoint *self, const char *message)
{
  if (self->failure == NULL)
    self->failure = g_error_new_literal (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, message);
  return EPIPE;
}

static int
fail_to_understand (SkerryEndpoint *self)
{
  return fail (self, _ ("The program that carries the files sent nonsense."));
}

static gboolean
set_flag_cb (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
ready_cb (GObject *stream, gpointer flag)
{
  return set_flag_cb (flag);
}

/* Takes @source. */
static void
wait_for (SkerryEndpoint *self, GSource *source)
{
  g_autoptr (GSource) ready = source;
  g_autoptr (GSource) timeout = g_timeout_source_new (PATIENCE_SECONDS * 1000);
  gboolean is_ready = FALSE;
  gboolean is_late = FALSE;

  g_source_set_callback (ready, G_SOURCE_FUNC (ready_cb), &is_ready, NULL);
  g_source_set_callback (timeout, set_flag_cb, &is_late, NULL);
  g_source_attach (ready, self->context);
  g_source_attach (timeout, self->context);
  while (!is_ready && !is_late)
    g_main_context_iteration (self->context, TRUE);
  g_source_destroy (ready);
  g_source_destroy (timeout);
  if (!is_ready)
    fail (self, _ ("The program that carries the files does not answer."));
}

/* Whether a read or write that gave @count only has to wait. Takes @error. */
static gboolean
would_block (SkerryEndpoint *self, gssize count, GError *error)
{
  g_autoptr (GError) cause = error;

  if (self->failure != NULL || g_cancellable_set_error_if_cancelled (self->cancellable, &self->failure))
    return FALSE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return TRUE;
  if (count <= 0)
    fail (self, _ ("The program that carries the files has ended."));
  return FALSE;
}

static void
flush (SkerryEndpoint *self)
{
  GPollableOutputStream *stream = G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (self->stream));

  for (gsize done = 0; done < self->output->len && self->failure == NULL;)
    {
      GError *error = NULL;
      gssize count = g_pollable_output_stream_write_nonblocking (stream, self->output->data + done,
                                                                 self->output->len - done, NULL, &error);

      if (would_block (self, count, error))
        wait_for (self, g_pollable_output_stream_create_source (stream, self->cancellable));
      done += MAX (count, 0);
    }
  g_byte_array_set_size (self->output, 0);
}

static void
send_bytes (SkerryEndpoint *self, const void *data, gsize length)
{
  g_byte_array_append (self->output, data, length);
  if (self->output->len >= BUFFER_SIZE)
    flush (self);
}

/* Whether there is input now. */
static gboolean
fill (SkerryEndpoint *self, gboolean may_wait)
{
  while (self->input_start == self->input_end && self->failure == NULL)
    {
      GError *error = NULL;
      gssize count =
          g_pollable_input_stream_read_nonblocking (get_input (self), self->input, BUFFER_SIZE, NULL, &error);

      self->input_start = 0;
      self->input_end = MAX (count, 0);
      if (!would_block (self, count, error))
        continue;
      if (!may_wait)
        return FALSE;
      wait_for (self, g_pollable_input_stream_create_source (get_input (self), self->cancellable));
    }
  return self->failure == NULL;
}

/* Up to @wanted bytes, which last until the next read. */
static const guint8 *
take (SkerryEndpoint *self, gsize wanted, gsize *count)
{
  if (!fill (self, TRUE))
    return NULL;
  *count = MIN (wanted, self->input_end - self->input_start);
  self->input_start += *count;
  return self->input + self->input_start - *count;
}

static gboolean
receive_bytes (SkerryEndpoint *self, void *buffer, gsize length)
{
  for (gsize done = 0, count = 0; done < length; done += count)
    {
      const guint8 *data = take (self, length - done, &count);

      if (data == NULL)
        return FALSE;
      memcpy ((guint8 *) buffer + done, data, count);
    }
  return self->failure == NULL;
}

static gboolean
is_plain_path (const char *path, gsize length)
{
  if (strlen (path) != length)
    return FALSE;
  for (const char *name = path;; name++)
    {
      gsize size = strcspn (name, "/");

      if (size == 0 || size > NAME_MAX || (size <= 2 && strspn (name, ".") == size) ||
          g_str_has_prefix (name, SKERRY_SYNC_DRAFT_PREFIX))
        return FALSE;
      name += size;
      if (*name == '\0')
        return TRUE;
    }
}

static void
tidy_state (SkerryFileState *state)
{
  state->mode &= S_IFMT | ALLPERMS;
  if (state->mode == 0 || state->stamp == SKERRY_STAMP_ABSENT || state->stamp == SKERRY_STAMP_ANY)
    *state = (SkerryFileState){ 0 };
  else if (!S_ISREG (state->mode) && !S_ISDIR (state->mode) && !S_ISLNK (state->mode))
    state->flags |= SKERRY_FILE_SPECIAL;
}

static int
receive_answer (SkerryEndpoint *self, SkerryFileState *state, SkerryEntryFunc func, gpointer user_data)
{
  SkerrySyncMessage message;
  char path[SKERRY_SYNC_MAX_PATH + 1];

  if (state != NULL)
    *state = (SkerryFileState){ 0 };
  flush (self);
  for (guint wakes = 0; receive_bytes (self, &message, sizeof message);)
    {
      if (message.path_length > SKERRY_SYNC_MAX_PATH || message.status > MAX_ERRNO ||
          !receive_bytes (self, path, message.path_length))
        break;
      path[message.path_length] = '\0';
      tidy_state (&message.state);

      if (message.type == SKERRY_SYNC_DONE)
        {
          self->announced = message.state.size;
          if (state != NULL)
            *state = message.state;
          return (int) message.status;
        }
      if (message.type == SKERRY_SYNC_WAKE && wakes++ == 0)
        self->is_awake = TRUE;
      else if (message.type == SKERRY_SYNC_ENTRY && func != NULL && is_plain_path (path, message.path_length))
        func (path, &message.state, user_data);
      else
        break;
    }
  return fail_to_understand (self);
}

int
skerry_endpoint_receive (SkerryEndpoint *self, SkerryFileState *state)
{
  return receive_answer (self, state, NULL, NULL);
}

int
skerry_endpoint_receive_listing (SkerryEndpoint *self, SkerryEntryFunc func, gpointer user_data)
{
  return receive_answer (self, NULL, func, user_data);
}

int
skerry_endpoint_receive_content (SkerryEndpoint *self, SkerryPieceFunc func, gpointer user_data)
{
  guint64 left = self->announced;
  guint32 length;
  guint32 status;
  int refusal = 0;

  while (receive_bytes (self, &length, sizeof length) && length > 0)
    {
      if (length > left)
        return fail_to_understand (self);
      left -= length;
      for (gsize count = 0; length > 0; length -= count)
        {
          const guint8 *data = take (self, length, &count);

          if (data == NULL)
            return EPIPE;
          refusal = refusal ?: func (data, count, user_data);
        }
    }
  if (!receive_bytes (self, &status, sizeof status) || status > MAX_ERRNO || (status == 0 && left > 0))
    return fail_to_understand (self);
  return refusal ?: (int) status;
}

void
skerry_endpoint_send (SkerryEndpoint *self, SkerrySyncType type, const char *path, guint64 expected,
                      const SkerryFileState *state)
{
  /* No relay reports a longer path, and the start of one would be another path. */
  gsize length = strlen (path);
  const char *sent = length <= SKERRY_SYNC_MAX_PATH ? path : "..";
  SkerrySyncMessage message = { type, strlen (sent), .expected = expected };

  if (state != NULL)
    message.state = *state;
  send_bytes (self, &message, sizeof message);
  send_bytes (self, sent, message.path_length);
}

void
skerry_endpoint_send_piece (SkerryEndpoint *self, const void *data, gsize length)
{
  for (gsize done = 0; done < length;)
    {
      guint32 count = MIN (length - done, (gsize) SKERRY_SYNC_MAX_PIECE);

      send_bytes (self, &count, sizeof count);
      send_bytes (self, (const guint8 *) data + done, count);
      done += count;
    }
}

void
skerry_endpoint_send_end (SkerryEndpoint *self, int status)
{
  const guint32 end[] = { 0, status };

  send_bytes (self, end, sizeof end);
}

static int
forward_cb (const guint8 *data, gsize length, gpointer to)
{
  skerry_endpoint_send_piece (to, data, length);
  return 0;
}

static int
discard_cb (const guint8 *data, gsize length, gpointer user_data)
{
  return ESTALE;
}

void
skerry_endpoint_send_from (SkerryEndpoint *self, const char *path, guint64 expected, const SkerryFileState *state,
                           SkerryEndpoint *from, const char *from_path, guint64 source)
{
  SkerryFileState found;

  skerry_endpoint_send (from, SKERRY_SYNC_READ, from_path, 0, NULL);

  int status = skerry_endpoint_receive (from, &found);
  gboolean is_wanted = source == SKERRY_STAMP_ANY || found.stamp == source;

  skerry_endpoint_send (self, SKERRY_SYNC_PUT, path, expected, state);
  if (status == 0)
    status = skerry_endpoint_receive_content (from, is_wanted ? forward_cb : discard_cb, self);
  skerry_endpoint_send_end (self, status == ENOENT || status == ENOTDIR || !is_wanted ? ESTALE : status);
}

int
skerry_endpoint_stat (SkerryEndpoint *self, const char *path, SkerryFileState *state)
{
  skerry_endpoint_send (self, SKERRY_SYNC_STAT, path, 0, NULL);
  return skerry_endpoint_receive (self, state);
}

int
skerry_endpoint_list (SkerryEndpoint *self, const char *path, SkerryEntryFunc func, gpointer user_data)
{
  skerry_endpoint_send (self, SKERRY_SYNC_LIST, path, 0, NULL);
  return receive_answer (self, NULL, func, user_data);
}

static int
collect_cb (const guint8 *data, gsize length, gpointer content)
{
  g_byte_array_append (content, data, length);
  return 0;
}

GBytes *
skerry_endpoint_receive_file (SkerryEndpoint *self, gsize limit, SkerryFileState *state, int *status)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();

  *status = skerry_endpoint_receive (self, state);
  if (*status == 0 && self->announced > MIN (limit, G_MAXINT))
    *status = skerry_endpoint_receive_content (self, discard_cb, NULL) == EPIPE ? EPIPE : EFBIG;
  else if (*status == 0)
    *status = skerry_endpoint_receive_content (self, collect_cb, content);
  return *status == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&content)) : NULL;
}

GBytes *
skerry_endpoint_read (SkerryEndpoint *self, const char *path, gsize limit, SkerryFileState *state, int *status)
{
  skerry_endpoint_send (self, SKERRY_SYNC_READ, path, 0, NULL);
  return skerry_endpoint_receive_file (self, limit, state, status);
}

void
skerry_endpoint_send_put (SkerryEndpoint *self, const char *path, guint64 expected, const SkerryFileState *state,
                          GBytes *content)
{
  skerry_endpoint_send (self, SKERRY_SYNC_PUT, path, expected, state);
  if (S_ISDIR (state->mode))
    return;
  skerry_endpoint_send_piece (self, g_bytes_get_data (content, NULL), g_bytes_get_size (content));
  skerry_endpoint_send_end (self, 0);
}

int
skerry_endpoint_write (SkerryEndpoint *self, const char *path, guint64 expected, SkerryFileState *state,
                       GBytes *content)
{
  skerry_endpoint_send_put (self, path, expected, state, content);
  return skerry_endpoint_receive (self, state);
}

int
skerry_endpoint_remove (SkerryEndpoint *self, const char *path, guint64 expected)
{
  skerry_endpoint_send (self, SKERRY_SYNC_REMOVE, path, expected, NULL);
  return skerry_endpoint_receive (self, NULL);
}

static void
add_rules (SkerryEndpoint *self, GStrv paths, SkerryFileFlags flags)
{
  for (char **path = paths; *path != NULL; path++)
    {
      skerry_endpoint_send (self, SKERRY_SYNC_RULE, *path, 0, &(SkerryFileState){ .flags = flags });
      skerry_endpoint_receive (self, NULL);
    }
}

void
skerry_endpoint_set_rules (SkerryEndpoint *self, GStrv carried, GStrv left_out)
{
  add_rules (self, carried, 0);
  add_rules (self, left_out, SKERRY_FILE_LEFT_OUT);
}

static int
ask_for_changes (SkerryEndpoint *self, SkerrySyncType type, SkerryFileFlags flags, SkerryEntryFunc func,
                 gpointer user_data)
{
  skerry_endpoint_send (self, type, "", 0, &(SkerryFileState){ .flags = flags });

  int status = receive_answer (self, NULL, func, user_data);

  self->is_awake = FALSE;
  return status;
}

int
skerry_endpoint_watch (SkerryEndpoint *self, SkerryFileFlags flags, SkerryEntryFunc func, gpointer user_data)
{
  return ask_for_changes (self, SKERRY_SYNC_WATCH, flags, func, user_data);
}

int
skerry_endpoint_take_changes (SkerryEndpoint *self, SkerryEntryFunc func, gpointer user_data)
{
  return ask_for_changes (self, SKERRY_SYNC_CHANGES, 0, func, user_data);
}

gboolean
skerry_endpoint_is_awake (SkerryEndpoint *self)
{
  /* With no request under way, only a WAKE can come. */
  return self->is_awake || fill (self, FALSE) || self->failure != NULL;
}

GSource *
skerry_endpoint_create_source (SkerryEndpoint *self)
{
  return g_pollable_input_stream_create_source (get_input (self), NULL);
}

gboolean
skerry_endpoint_check (SkerryEndpoint *self, GError **error)
{
  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

SkerryEndpoint *
skerry_endpoint_new (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryEndpoint) self = g_new (SkerryEndpoint, 1);
  char greeting[sizeof SKERRY_SYNC_GREETING] = "";

  *self = (SkerryEndpoint){
    .stream = g_object_ref (stream),
    .cancellable = cancellable != NULL ? g_object_ref (cancellable) : NULL,
    .context = g_main_context_new (),
    .output = g_byte_array_new (),
    .input = g_malloc (BUFFER_SIZE),
  };
  if (!receive_bytes (self, greeting, sizeof greeting - 1) || !g_str_equal (greeting, SKERRY_SYNC_GREETING))
    fail_to_understand (self);
  return skerry_endpoint_check (self, error) ? g_steal_pointer (&self) : NULL;
}

SkerryEndpoint *
skerry_endpoint_new_local (const char *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *program = skerry_program_path ("relay", "skerry-relay");
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open the folder %s: %s"), folder, g_strerror (errno));
      return NULL;
    }
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (ends[1], F_DUPFD_CLOEXEC, 0));

  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[0], error);
  g_autoptr (GSubprocess) relay =
      socket != NULL ? g_subprocess_launcher_spawn (launcher, error, program, "sync", folder, NULL) : NULL;

  if (relay == NULL)
    return NULL;
  g_subprocess_launcher_close (launcher);

  g_autoptr (GSocketConnection) connection = g_socket_connection_factory_create_connection (socket);
  SkerryEndpoint *self = skerry_endpoint_new (G_IO_STREAM (connection), cancellable, error);

  if (self != NULL)
    self->relay = g_steal_pointer (&relay);
  return self;
}

SkerryEndpoint *
skerry_endpoint_new_in (SkerryRuntime *runtime, const char *container, const char *folder, GCancellable *cancellable,
                        GError **error)
{
  const char *argv[] = { SKERRY_RELAY_PATH, "sync", folder, NULL };
  g_autoptr (SkerryExec) exec =
      skerry_runtime_exec (runtime, container, &(SkerryExecOptions){ argv }, cancellable, error);

  return exec != NULL ? skerry_endpoint_new (G_IO_STREAM (exec), cancellable, error) : NULL;
}

void
skerry_endpoint_free (SkerryEndpoint *self)
{
  /* The relay ends with its input, once the step that it is at is done or taken back. */
  g_io_stream_close (self->stream, NULL, NULL);
  g_object_unref (self->stream);
  g_clear_object (&self->relay);
  skerry_context_unref_after_cancel (self->context, self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_error (&self->failure);
  g_byte_array_unref (self->output);
  g_free (self->input);
  g_free (self);
}
