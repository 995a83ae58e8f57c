#pragma once

#include "relay/skerry-frame.h"

/* Carries many descriptors over one, each with flow control of its own, so that a stalled stream holds up no other.
 * Skerry's link and the relay each own one, and use it from one thread. It never blocks, and SIGPIPE must be ignored.
 */
typedef struct SkerryMux SkerryMux;

#define SKERRY_MUX_MAX_STREAMS 512
/* Connections from inside wait while this many streams are open, which leaves the rest for Skerry's own. */
#define SKERRY_MUX_BUSY_STREAMS 256
/* How much of a stream may be under way, and so the most that a stalled one costs. */
#define SKERRY_MUX_WINDOW ((size_t) 512 * 1024)

typedef enum
{
  SKERRY_MUX_READS = 1,  /* What is read from the descriptor goes to the peer. */
  SKERRY_MUX_WRITES = 2, /* What the peer sends is written to it. */
  SKERRY_MUX_BOTH = 3,
} SkerryMuxDirection;

/* Gets the frames that are not about a stream's data. False breaks the mux. It must not free the mux. */
typedef bool (*SkerryMuxHandler) (const SkerryFrame *frame, const uint8_t *payload, void *user_data);

/* Frames are written to @output_fd, which stays the caller's. NULL, with errno, if descriptors have run out. */
SkerryMux *skerry_mux_new (int output_fd, SkerryMuxHandler handler, void *user_data);
void skerry_mux_free (SkerryMux *self);

/* Takes what the peer sent, cut anywhere. */
void skerry_mux_feed (SkerryMux *self, const uint8_t *input, size_t length);
/* Moves whatever can move. Call it when the descriptor below is readable, and after feeding. False once the peer has
 * broken the protocol or stopped reading. */
bool skerry_mux_run (SkerryMux *self);
int skerry_mux_get_fd (SkerryMux *self);

void skerry_mux_send (SkerryMux *self, const SkerryFrame *frame, const void *payload);
/* Makes a stream of @fd, and closes it when both directions have ended. With an @fd of -1, too many streams or an ID
 * in use, it refuses the stream to the peer instead. */
bool skerry_mux_add (SkerryMux *self, uint32_t id, int fd, SkerryMuxDirection direction);
/* Ends a stream's reading as soon as it would have to wait. */
void skerry_mux_drain (SkerryMux *self, uint32_t id);
size_t skerry_mux_count_streams (SkerryMux *self);
