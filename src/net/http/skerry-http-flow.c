#include "net/http/skerry-http-flow.h"

static void
send_framed (SkerryHttpFlow *self, SkerryBufferedStream *to, const guint8 *data, gsize length, gboolean is_last)
{
  if (self->sends_chunks && length > 0)
    {
      char size[32];

      skerry_buffer_append (&to->output, size, g_snprintf (size, sizeof size, "%zx\r\n", length));
      skerry_buffer_append (&to->output, data, length);
      skerry_buffer_append (&to->output, "\r\n", 2);
    }
  else
    skerry_buffer_append (&to->output, data, length);

  if (self->sends_chunks && is_last)
    skerry_buffer_append (&to->output, "0\r\n\r\n", 5);
}

static void
send_content (SkerryHttpFlow *self, SkerryBufferedStream *to, const guint8 *data, gsize length, gboolean is_last)
{
  if (self->filter != NULL && !self->filter (&data, &length, is_last, self->filter_data))
    {
      self->body.state = SKERRY_HTTP_BODY_INVALID;
      is_last = FALSE;
    }
  if (self->mask != NULL)
    skerry_masker_filter (self->mask, &data, &length, is_last);
  if (self->json_mask != NULL)
    skerry_json_masker_filter (self->json_mask, &data, &length, is_last);

  if (self->gathered == NULL)
    send_framed (self, to, data, length, is_last);
  else if (length > 0)
    g_byte_array_append (self->gathered, data, length);
}

void
skerry_http_flow_send_gathered (SkerryHttpFlow *self, SkerryBufferedStream *to, GByteArray *gathered)
{
  if (gathered->len > 0)
    send_framed (self, to, gathered->data, gathered->len, FALSE);
}

gboolean
skerry_http_flow_move (SkerryHttpFlow *self, SkerryBufferedStream *from, SkerryBufferedStream *to)
{
  SkerryHttpBody *body = &self->body;
  const guint8 *input = skerry_buffered_stream_peek (from);
  gsize length = from->input.length;
  gsize count;

  if (body->state == SKERRY_HTTP_BODY_DONE || body->state == SKERRY_HTTP_BODY_INVALID ||
      !skerry_buffered_stream_has_room (to) || (length == 0 && !from->input_ended))
    return FALSE;

  if (length == 0)
    body->state = body->state == SKERRY_HTTP_BODY_UNTIL_CLOSE ? SKERRY_HTTP_BODY_DONE : SKERRY_HTTP_BODY_INVALID;
  while ((count = skerry_http_body_next (body, &input, &length)) > 0)
    send_content (self, to, input - count, count, FALSE);
  if (body->state == SKERRY_HTTP_BODY_DONE)
    send_content (self, to, input, 0, TRUE);
  skerry_buffer_consume (&from->input, from->input.length - length);
  return TRUE;
}

void
skerry_http_strip_connection_fields (SkerryHttpHead *head)
{
  static const char *const names[] = { "Connection", "Keep-Alive", "Proxy-", "TE", "Trailer", "Transfer-Encoding" };

  if (skerry_http_head_lists (head, "Connection", "upgrade") && skerry_http_head_lists (head, "Upgrade", "websocket"))
    skerry_http_head_set (head, "Upgrade", "websocket");
  else
    skerry_http_head_remove (head, "Upgrade");
  head->had_proxy_connection = skerry_http_head_get (head, "Proxy-Connection") != NULL;
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    skerry_http_head_remove (head, names[i]);
}

void
skerry_http_send_head (SkerryBufferedStream *to, const SkerryHttpHead *head, SkerryMasker *mask)
{
  g_autoptr (GString) text = skerry_http_head_print (head);

  send_content (&(SkerryHttpFlow){ .mask = mask }, to, (const guint8 *) text->str, text->len, TRUE);
}
