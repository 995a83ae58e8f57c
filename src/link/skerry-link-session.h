#pragma once

#include "relay/skerry-mux.h"

#include <gio/gio.h>

/* One life of the relay: the byte stream to it, and the streams multiplexed over that. The main loop drives it, and a
 * SkerryLink owns it. */
typedef struct _SkerryLinkSession SkerryLinkSession;

/* Each is called from the main loop, and may free the session. */
typedef struct
{
  void (*greeted) (gpointer user_data);
  /* FALSE ends the session. */
  gboolean (*received) (const SkerryFrame *frame, gpointer user_data);
  void (*ended) (gpointer user_data);
} SkerryLinkSessionFuncs;

/* NULL if descriptors have run out. */
SkerryLinkSession *skerry_link_session_new (GIOStream *stream, const SkerryLinkSessionFuncs *funcs, gpointer user_data);
void skerry_link_session_free (SkerryLinkSession *self);

void skerry_link_session_send (SkerryLinkSession *self, SkerryFrameType type, guint32 id, guint32 value);
/* The first of @count IDs for new streams, or 0 if there are too many. */
guint32 skerry_link_session_reserve (SkerryLinkSession *self, guint count);
/* The outer end of a new stream. NULL, after refusing the stream to the relay, if there cannot be one. */
GSocketConnection *skerry_link_session_add_stream (SkerryLinkSession *self, guint32 id, SkerryMuxDirection direction);
SkerryMux *skerry_link_session_get_mux (SkerryLinkSession *self);
