#include "link/skerry-link-session.h"

#include "runtime/docker/skerry-demux.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

#define GREETING_SECONDS 30
#define GREETING_LENGTH (sizeof SKERRY_RELAY_GREETING - 1)

struct _SkerryLinkSession
{
  const SkerryLinkSessionFuncs *funcs; /* NULL once freed. */
  gpointer user_data;

  GSocketConnection *exec;
  SkerryMux *mux;
  SkerryDemux demux;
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
  g_io_stream_close (G_IO_STREAM (self->exec), NULL, NULL);
  g_object_unref (self->exec);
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

/* A missing or foreign program still gets a stream from the engine, which then carries an error text. */
static gboolean
take_greeting (SkerryLinkSession *self, SkerryDemuxPiece *piece)
{
  gsize count = MIN (piece->length, GREETING_LENGTH - self->greeted_length);

  if (memcmp (piece->data, &SKERRY_RELAY_GREETING[self->greeted_length], count) != 0)
    return FALSE;
  piece->data += count;
  piece->length -= count;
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
  SkerryDemuxPiece piece;

  while (self->funcs != NULL && skerry_demux_next (&self->demux, &input, &length, &piece))
    {
      if (piece.is_stderr)
        continue;
      if (self->greeted_length < GREETING_LENGTH && !take_greeting (self, &piece))
        return FALSE;
      skerry_mux_feed (self->mux, piece.data, piece.length);
    }
  return skerry_mux_run (self->mux);
}

static gboolean
input_ready_cb (int fd, GIOCondition condition, gpointer user_data)
{
  SkerryLinkSession *self = g_rc_box_acquire (user_data);
  guint8 input[128 * 1024];
  gssize count = recv (fd, input, sizeof input, 0);

  if (count == 0 || (count < 0 && errno != EAGAIN))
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

SkerryLinkSession *
skerry_link_session_new (GSocketConnection *exec, const SkerryLinkSessionFuncs *funcs, gpointer user_data)
{
  SkerryLinkSession *self = g_rc_box_new0 (SkerryLinkSession);
  int fd = g_socket_get_fd (g_socket_connection_get_socket (exec));

  self->funcs = funcs;
  self->user_data = user_data;
  self->exec = g_object_ref (exec);
  self->next_id = 1;
  self->mux = skerry_mux_new (fd, frame_received, self);
  if (self->mux == NULL)
    {
      skerry_link_session_free (self);
      return NULL;
    }

  self->input_watch = g_unix_fd_add (fd, G_IO_IN, input_ready_cb, self);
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
  g_autoptr (GSocket) outer = made ? g_socket_new_from_fd (ends[1], NULL) : NULL;

  if (!skerry_mux_add (self->mux, id, ends[0], direction) || outer == NULL)
    return NULL;
  return g_socket_connection_factory_create_connection (outer);
}
