#pragma once

#include <glib.h>

/* Takes apart the frames in which the engine sends logs and a command's output. Start with a zeroed one. */
typedef struct
{
  guint8 header[8];
  guint header_length;
  guint32 remaining;
} SkerryDemux;

typedef struct
{
  gboolean is_stderr;
  gboolean starts_frame;
  const guint8 *data; /* Points into the input. */
  gsize length;
} SkerryDemuxPiece;

/* Consumes input up to the end of the next piece of payload. FALSE when the input is used up. */
gboolean skerry_demux_next (SkerryDemux *self, const guint8 **input, gsize *length, SkerryDemuxPiece *piece);
