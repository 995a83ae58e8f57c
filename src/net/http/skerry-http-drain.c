#include "net/http/skerry-http-drain.h"

#include <libsoup/soup.h>

struct _SkerryHttpDrain
{
  SkerryBufferedStream *server;
  gboolean has_head;
  SkerryHttpBody body;
  const SkerryHttpDrainFuncs *funcs;
  gpointer user_data;
  guint turn_source;
};

static gboolean
read_head (SkerryHttpDrain *self)
{
  SkerryBufferedStream *server = self->server;
  gsize searched = 0;
  gsize length = skerry_http_head_measure (skerry_buffered_stream_peek (server), server->input.length, &searched);

  if (length == 0 && !server->input_ended && server->input.length < SKERRY_HTTP_MAX_HEAD)
    return FALSE;

  g_autoptr (SkerryHttpHead) response = skerry_http_head_parse_response (skerry_buffered_stream_peek (server), length);

  skerry_buffer_consume (&server->input, length);
  self->has_head = response == NULL || response->status >= SOUP_STATUS_OK;
  if (response == NULL)
    self->body.state = SKERRY_HTTP_BODY_INVALID;
  else if (self->has_head)
    {
      self->body = skerry_http_body_for (response);
      self->funcs->respond (response, self->user_data);
    }
  return TRUE;
}

static gboolean
read_body (SkerryHttpDrain *self)
{
  SkerryBufferedStream *server = self->server;
  const guint8 *input = skerry_buffered_stream_peek (server);
  gsize length = server->input.length;
  gboolean had_input = length > 0;
  gsize count;

  if (!had_input && server->input_ended)
    self->body.state =
        self->body.state == SKERRY_HTTP_BODY_UNTIL_CLOSE ? SKERRY_HTTP_BODY_DONE : SKERRY_HTTP_BODY_INVALID;
  while ((count = skerry_http_body_next (&self->body, &input, &length)) > 0)
    self->funcs->receive (input - count, count, self->user_data);
  skerry_buffer_consume (&server->input, server->input.length - length);
  return had_input;
}

static void
advance (gpointer data)
{
  SkerryHttpDrain *self = data;
  gboolean moved = skerry_buffered_stream_move (self->server);

  g_clear_handle_id (&self->turn_source, g_source_remove);
  moved |= self->has_head ? read_body (self) : read_head (self);
  if (self->has_head && (self->body.state == SKERRY_HTTP_BODY_DONE || self->body.state == SKERRY_HTTP_BODY_INVALID))
    self->funcs->end (self->body.state == SKERRY_HTTP_BODY_DONE, self->user_data);
  else if (moved)
    self->turn_source = g_timeout_add_once (0, advance, self);
}

SkerryHttpDrain *
skerry_http_drain_new (SkerryBufferedStream *server, const SkerryHttpBody *body, const SkerryHttpDrainFuncs *funcs,
                       gpointer user_data)
{
  SkerryHttpDrain *self = g_new (SkerryHttpDrain, 1);

  *self = (SkerryHttpDrain){ .server = server, .has_head = body != NULL, .funcs = funcs, .user_data = user_data };
  if (body != NULL)
    self->body = *body;
  skerry_buffered_stream_set_wake (server, advance, self);
  self->turn_source = g_timeout_add_once (0, advance, self);
  return self;
}

void
skerry_http_drain_free (SkerryHttpDrain *self)
{
  g_clear_handle_id (&self->turn_source, g_source_remove);
  skerry_buffered_stream_free (self->server);
  g_free (self);
}
