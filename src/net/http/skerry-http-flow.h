#pragma once

#include "base/skerry-json-masker.h"
#include "net/http/skerry-buffered-stream.h"
#include "net/http/skerry-http-body.h"

/* Sees each piece of content first, and may replace it. FALSE for the last piece says that the body is cut short. */
typedef gboolean (*SkerryHttpFilter) (const guint8 **data, gsize *length, gboolean is_last, gpointer user_data);

/* A message's body on its way from one stream to another. */
typedef struct
{
  SkerryHttpBody body;
  gboolean sends_chunks;
  /* These are not owned, and may be NULL. */
  SkerryHttpFilter filter;
  gpointer filter_data;
  SkerryMasker *mask;
  SkerryJsonMasker *json_mask;
  GByteArray *gathered; /* While it is set, content goes here instead of to the other stream. */
} SkerryHttpFlow;

/* Passes on what there is and fits. A body that is cut short becomes invalid. Whether anything happened. */
gboolean skerry_http_flow_move (SkerryHttpFlow *self, SkerryBufferedStream *from, SkerryBufferedStream *to);
/* Sends the start of the content, which was gathered and has been masked already. */
void skerry_http_flow_send_gathered (SkerryHttpFlow *self, SkerryBufferedStream *to, GByteArray *gathered);

/* Removes the fields that concern only the connection that @head came on. Upgrade stays if it is for a WebSocket. */
void skerry_http_strip_connection_fields (SkerryHttpHead *head);
/* @mask may be NULL. */
void skerry_http_send_head (SkerryBufferedStream *to, const SkerryHttpHead *head, SkerryMasker *mask);
