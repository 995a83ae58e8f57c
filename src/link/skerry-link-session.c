#include "link/skerry-link-session.h"

#include <gio/gfiledescriptorbased.h>
#include <glib-unix.h>
#include <sys/socket.h>

#define GREETING_SECONDS 30
#define GREETING_LENGTH (sizeof SKERRY_RELAY_GREETING - 1)

struct _SkerryLinkSession
{
  const SkerryLinkSessionFuncs *funcs; /* NULL once freed. */
  gpointer user_data;

  GIOStream *stream;
  GCancellable *bridging; /* NULL unless the stream above is one end of a bridge. */
  SkerryMux *mux;
  gsize greeted_length;
  guint32 next_id;

  guint input_watch;
  guint mux_watch;
  guint greeting_timeout;
};

static void
session_clear (gpointer data)
{
  SkerryLinkSession *self = data;

  g_clear_pointer (&self->mux, skerry_mux_free);
  g_cancellable_cancel (self->bridging);
  g_clear_object (&self->bridging);
  if (self->stream != NULL)
    g_io_stream_close (self->stream, NULL, NULL);
  g_clear_object (&self->stream);
}

void
skerry_link_session_free (SkerryLinkSession *self)
{
  self->funcs = NULL;
  g_clear_handle_id (&self->input_watch, g_source_remove);
  g_clear_handle_id (&self->mux_watch, g_source_remove);
  g_clear_handle_id (&self->greeting_timeout, g_source_remove);
  g_rc_box_release_full (self, session_clear);
}

static void
end_session (SkerryLinkSession *self, const char *reason)
{
  if (self->funcs == NULL)
    return;
  g_debug ("The link ended: %s", reason);
  self->funcs->ended (self->user_data);
}

static bool
frame_received (const SkerryFrame *frame, const uint8_t *payload, void *user_data)
{
  SkerryLinkSession *self = user_data;

  return self->funcs != NULL && self->funcs->received (frame, self->user_data);
}

/* A missing or foreign program still gets a stream from the runtime, which then carries an error text. */
static gboolean
take_greeting (SkerryLinkSession *self, const guint8 **input, gsize *length)
{
  gsize count = MIN (*length, GREETING_LENGTH - self->greeted_length);

  if (memcmp (*input, &SKERRY_RELAY_GREETING[self->greeted_length], count) != 0)
    return FALSE;
  *input += count;
  *length -= count;
  self->greeted_length += count;
  if (self->greeted_length == GREETING_LENGTH)
    {
      g_clear_handle_id (&self->greeting_timeout, g_source_remove);
      self->funcs->greeted (self->user_data);
    }
  return TRUE;
}

static gboolean
take_input (SkerryLinkSession *self, const guint8 *input, gsize length)
{
  if (self->greeted_length < GREETING_LENGTH && !take_greeting (self, &input, &length))
    return FALSE;
  skerry_mux_feed (self->mux, input, length);
  return skerry_mux_run (self->mux);
}

static gboolean
input_ready_cb (GPollableInputStream *stream, gpointer user_data)
{
  SkerryLinkSession *self = g_rc_box_acquire (user_data);
  guint8 input[128 * 1024];
  g_autoptr (GError) error = NULL;
  gssize count = g_pollable_input_stream_read_nonblocking (stream, input, sizeof input, NULL, &error);

  if (count == 0 || (count < 0 && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK)))
    end_session (self, "the relay exited");
  else if (count > 0 && !take_input (self, input, count))
    end_session (self, "the relay broke the protocol");
  g_rc_box_release_full (self, session_clear);
  return G_SOURCE_CONTINUE;
}

static gboolean
mux_ready_cb (int fd, GIOCondition condition, gpointer user_data)
{
  SkerryLinkSession *self = user_data;

  if (!skerry_mux_run (self->mux))
    end_session (self, "the relay stopped reading");
  return G_SOURCE_CONTINUE;
}

static void
greeting_timeout_cb (gpointer user_data)
{
  SkerryLinkSession *self = user_data;

  self->greeting_timeout = 0;
  end_session (self, "no greeting came");
}

static GSocketConnection *
connection_new (int fd)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, NULL);

  return socket != NULL ? g_socket_connection_factory_create_connection (socket) : NULL;
}

/* The mux writes to a descriptor, and the input is read whenever it is ready. */
static gboolean
is_directly_usable (GIOStream *stream)
{
  GInputStream *input = g_io_stream_get_input_stream (stream);
  GOutputStream *output = g_io_stream_get_output_stream (stream);

  return G_IS_POLLABLE_INPUT_STREAM (input) && g_pollable_input_stream_can_poll (G_POLLABLE_INPUT_STREAM (input)) &&
         G_IS_FILE_DESCRIPTOR_BASED (output);
}

/* A socket whose bytes are copied to and from @stream, or NULL if descriptors have run out. */
static GIOStream *
bridge (GIOStream *stream, GCancellable *cancellable)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return NULL;

  g_autoptr (GSocketConnection) far_end = connection_new (ends[0]);

  g_io_stream_splice_async (stream, G_IO_STREAM (far_end),
                            G_IO_STREAM_SPLICE_CLOSE_STREAM1 | G_IO_STREAM_SPLICE_CLOSE_STREAM2, G_PRIORITY_DEFAULT,
                            cancellable, NULL, NULL);
  return G_IO_STREAM (connection_new (ends[1]));
}

SkerryLinkSession *
skerry_link_session_new (GIOStream *stream, const SkerryLinkSessionFuncs *funcs, gpointer user_data)
{
  SkerryLinkSession *self = g_rc_box_new0 (SkerryLinkSession);

  self->funcs = funcs;
  self->user_data = user_data;
  self->next_id = 1;
  self->bridging = is_directly_usable (stream) ? NULL : g_cancellable_new ();
  self->stream = self->bridging != NULL ? bridge (stream, self->bridging) : g_object_ref (stream);
  if (self->stream != NULL)
    {
      GFileDescriptorBased *output = G_FILE_DESCRIPTOR_BASED (g_io_stream_get_output_stream (self->stream));

      self->mux = skerry_mux_new (g_file_descriptor_based_get_fd (output), frame_received, self);
    }
  if (self->mux == NULL)
    {
      skerry_link_session_free (self);
      return NULL;
    }

  g_autoptr (GSource) input =
      g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (self->stream)),
                                             NULL);

  g_source_set_callback (input, G_SOURCE_FUNC (input_ready_cb), self, NULL);
  self->input_watch = g_source_attach (input, NULL);
  self->mux_watch = g_unix_fd_add (skerry_mux_get_fd (self->mux), G_IO_IN, mux_ready_cb, self);
  self->greeting_timeout = g_timeout_add_once (GREETING_SECONDS * 1000, greeting_timeout_cb, self);
  return self;
}

SkerryMux *
skerry_link_session_get_mux (SkerryLinkSession *self)
{
  return self->mux;
}

void
skerry_link_session_send (SkerryLinkSession *self, SkerryFrameType type, guint32 id, guint32 value)
{
  skerry_mux_send (self->mux, &(SkerryFrame){ .type = type, .id = id, .value = value }, NULL);
}

guint32
skerry_link_session_reserve (SkerryLinkSession *self, guint count)
{
  guint32 id = self->next_id;

  if (skerry_mux_count_streams (self->mux) + count > SKERRY_MUX_MAX_STREAMS)
    return 0;
  self->next_id += count * SKERRY_FRAME_ID_STEP;
  return id;
}

GSocketConnection *
skerry_link_session_add_stream (SkerryLinkSession *self, guint32 id, SkerryMuxDirection direction)
{
  int ends[2] = { -1, -1 };
  gboolean made = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
  g_autoptr (GSocketConnection) outer = made ? connection_new (ends[1]) : NULL;

  if (!skerry_mux_add (self->mux, id, ends[0], direction) || outer == NULL)
    return NULL;
  return g_steal_pointer (&outer);
}
