#pragma once

#include "net/http/skerry-http-head.h"

typedef enum
{
  SKERRY_HTTP_BODY_DONE,
  SKERRY_HTTP_BODY_INVALID,
  SKERRY_HTTP_BODY_COUNTED,
  SKERRY_HTTP_BODY_UNTIL_CLOSE,
  SKERRY_HTTP_BODY_CHUNK_SIZE,
  SKERRY_HTTP_BODY_CHUNK_EXTENSION,
  SKERRY_HTTP_BODY_CHUNK_DATA,
  SKERRY_HTTP_BODY_CHUNK_END,
  SKERRY_HTTP_BODY_TRAILER,
} SkerryHttpBodyState;

/* Parses the framing of an HTTP body, to find its content and its end, without keeping any of it. A zeroed one is an
 * empty body. */
typedef struct
{
  SkerryHttpBodyState state;
  gboolean chunked;
  guint64 remaining;
  gsize line_length;
  gsize overhead; /* Bytes of framing since the last content. */
} SkerryHttpBody;

/* The body that @head announces; invalid if its length is ambiguous. */
SkerryHttpBody skerry_http_body_for (const SkerryHttpHead *head);
/* Consumes input up to the end of the next piece of content, and returns its length; it ends where @input now points.
 * 0 when the input is used up, or the body is done or invalid. */
gsize skerry_http_body_next (SkerryHttpBody *self, const guint8 **input, gsize *length);
