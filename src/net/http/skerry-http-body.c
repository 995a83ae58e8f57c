#include "net/http/skerry-http-body.h"

#define MAX_SIZE_DIGITS 15

SkerryHttpBody
skerry_http_body_for (const SkerryHttpHead *head)
{
  const char *encoding = skerry_http_head_get (head, "Transfer-Encoding");
  const char *length = skerry_http_head_get (head, "Content-Length");
  SkerryHttpBody body = { SKERRY_HTTP_BODY_INVALID };

  if (skerry_http_head_count (head, "Transfer-Encoding") + skerry_http_head_count (head, "Content-Length") > 1)
    return body;

  if (encoding != NULL)
    {
      body.chunked = g_ascii_strcasecmp (encoding, "chunked") == 0;
      if (body.chunked)
        body.state = SKERRY_HTTP_BODY_CHUNK_SIZE;
    }
  else if (length == NULL)
    body.state = head->method != NULL ? SKERRY_HTTP_BODY_DONE : SKERRY_HTTP_BODY_UNTIL_CLOSE;
  else if (g_ascii_string_to_unsigned (length, 10, 0, G_MAXINT64, &body.remaining, NULL))
    body.state = body.remaining > 0 ? SKERRY_HTTP_BODY_COUNTED : SKERRY_HTTP_BODY_DONE;
  return body;
}

static SkerryHttpBodyState
after_line (const SkerryHttpBody *self)
{
  gboolean empty = self->line_length == 0;

  switch (self->state)
    {
    case SKERRY_HTTP_BODY_CHUNK_END:
      return SKERRY_HTTP_BODY_CHUNK_SIZE;
    case SKERRY_HTTP_BODY_TRAILER:
      return empty ? SKERRY_HTTP_BODY_DONE : SKERRY_HTTP_BODY_TRAILER;
    default:
      if (empty)
        return SKERRY_HTTP_BODY_INVALID;
      return self->remaining > 0 ? SKERRY_HTTP_BODY_CHUNK_DATA : SKERRY_HTTP_BODY_TRAILER;
    }
}

static SkerryHttpBodyState
after_size_byte (SkerryHttpBody *self, char byte)
{
  if (g_ascii_isxdigit (byte) && self->line_length < MAX_SIZE_DIGITS)
    {
      self->remaining = self->remaining * 16 + g_ascii_xdigit_value (byte);
      return SKERRY_HTTP_BODY_CHUNK_SIZE;
    }
  if (self->line_length > 0 && (byte == ';' || byte == ' ' || byte == '\t'))
    return SKERRY_HTTP_BODY_CHUNK_EXTENSION;
  return SKERRY_HTTP_BODY_INVALID;
}

static void
take_framing (SkerryHttpBody *self, char byte)
{
  if (++self->overhead > SKERRY_HTTP_MAX_HEAD)
    self->state = SKERRY_HTTP_BODY_INVALID;
  else if (byte == '\n')
    {
      self->state = after_line (self);
      self->line_length = 0;
    }
  else if (byte != '\r')
    {
      if (self->state == SKERRY_HTTP_BODY_CHUNK_SIZE)
        self->state = after_size_byte (self, byte);
      else if (self->state == SKERRY_HTTP_BODY_CHUNK_END)
        self->state = SKERRY_HTTP_BODY_INVALID;
      self->line_length++;
    }
}

gsize
skerry_http_body_next (SkerryHttpBody *self, const guint8 **input, gsize *length)
{
  while (*length > 0 && self->state >= SKERRY_HTTP_BODY_CHUNK_SIZE && self->state != SKERRY_HTTP_BODY_CHUNK_DATA)
    {
      take_framing (self, (char) *(*input)++);
      (*length)--;
    }
  if (*length == 0 || self->state == SKERRY_HTTP_BODY_DONE || self->state == SKERRY_HTTP_BODY_INVALID)
    return 0;

  gsize count = *length;
  if (self->state != SKERRY_HTTP_BODY_UNTIL_CLOSE)
    {
      count = MIN (count, self->remaining);
      self->remaining -= count;
      self->overhead = 0;
      if (self->remaining == 0)
        self->state = self->chunked ? SKERRY_HTTP_BODY_CHUNK_END : SKERRY_HTTP_BODY_DONE;
    }
  *input += count;
  *length -= count;
  return count;
}
