#include "runtime/docker/skerry-demux.h"

#include <string.h>

static guint32
frame_length (const SkerryDemux *self)
{
  guint32 length;

  memcpy (&length, self->header + 4, sizeof length);
  return GUINT32_FROM_BE (length);
}

gboolean
skerry_demux_next (SkerryDemux *self, const guint8 **input, gsize *length, SkerryDemuxPiece *piece)
{
  while (*length > 0 && self->remaining == 0)
    {
      self->header[self->header_length++] = *(*input)++;
      (*length)--;
      if (self->header_length == sizeof self->header)
        {
          self->remaining = frame_length (self);
          self->header_length = 0;
        }
    }
  if (*length == 0)
    return FALSE;

  *piece = (SkerryDemuxPiece){
    .is_stderr = self->header[0] != 1,
    .starts_frame = self->remaining == frame_length (self),
    .data = *input,
    .length = MIN (*length, self->remaining),
  };
  self->remaining -= piece->length;
  *input += piece->length;
  *length -= piece->length;
  return TRUE;
}
