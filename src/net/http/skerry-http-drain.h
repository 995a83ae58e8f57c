#pragma once

#include "net/http/skerry-buffered-stream.h"
#include "net/http/skerry-http-body.h"

/* Reads on in a response whose client has left. Whoever wants the rest owns it, on the main thread. */
typedef struct _SkerryHttpDrain SkerryHttpDrain;

typedef struct
{
  /* Not called if the head had come already. */
  void (*respond) (const SkerryHttpHead *response, gpointer user_data);
  void (*receive) (const guint8 *data, gsize length, gpointer user_data);
  /* The last call, in which the drain may be freed. */
  void (*end) (gboolean is_whole, gpointer user_data);
} SkerryHttpDrainFuncs;

/* Takes @server. @body is where the response stands, or NULL before its head. It calls nothing before it returns. */
SkerryHttpDrain *skerry_http_drain_new (SkerryBufferedStream *server, const SkerryHttpBody *body,
                                        const SkerryHttpDrainFuncs *funcs, gpointer user_data);
/* Closes the connection. */
void skerry_http_drain_free (SkerryHttpDrain *self);
