#pragma once

#include "gateway/http/skerry-buffered-stream.h"
#include "gateway/http/skerry-http-request.h"

typedef enum
{
  SKERRY_HTTP_STALLED,
  SKERRY_HTTP_MOVED,
  SKERRY_HTTP_NEXT,  /* It is over, and the connection can take another. */
  SKERRY_HTTP_CLOSE, /* It is over, and so is the connection once its output is written. */
  SKERRY_HTTP_ABORT,
} SkerryHttpProgress;

/* Takes @head. The request shares the wake function of @client. */
SkerryHttpRequest *skerry_http_request_new (SkerryHttpHead *head, SkerryBufferedStream *client);
/* Whether the request's body has a length that can be trusted. */
gboolean skerry_http_request_is_valid (SkerryHttpRequest *self);
SkerryHttpProgress skerry_http_request_move (SkerryHttpRequest *self);
/* Lets go of both wires, and of the caller's reference. */
void skerry_http_request_end (SkerryHttpRequest *self);
