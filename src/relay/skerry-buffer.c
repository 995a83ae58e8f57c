#include "relay/skerry-buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *
or_abort (void *memory)
{
  if (memory == NULL)
    abort ();
  return memory;
}

void *
skerry_allocate (size_t size)
{
  return or_abort (calloc (1, size));
}

uint8_t *
skerry_buffer_reserve (SkerryBuffer *self, size_t count)
{
  if (self->data == NULL || self->start + self->length + count > self->capacity)
    {
      size_t needed = self->length + count;

      if (self->data != NULL)
        memmove (self->data, self->data + self->start, self->length);
      self->start = 0;
      /* Leaving 50% spare room means that each byte is moved only a few times. */
      if (self->data == NULL || needed + needed / 2 > self->capacity)
        {
          self->capacity = needed + needed / 2 + 1;
          self->data = or_abort (realloc (self->data, self->capacity));
        }
    }
  return self->data + self->start + self->length;
}

void
skerry_buffer_append (SkerryBuffer *self, const void *data, size_t count)
{
  if (count == 0)
    return;
  memcpy (skerry_buffer_reserve (self, count), data, count);
  self->length += count;
}

void
skerry_buffer_consume (SkerryBuffer *self, size_t count)
{
  self->length -= count;
  self->start = self->length > 0 ? self->start + count : 0;
}

bool
skerry_buffer_flush (SkerryBuffer *self, int fd)
{
  while (self->length > 0)
    {
      ssize_t count = write (fd, self->data + self->start, self->length);

      if (count < 0)
        return errno == EAGAIN;
      skerry_buffer_consume (self, count);
    }
  return true;
}

void
skerry_buffer_clear (SkerryBuffer *self)
{
  free (self->data);
  *self = (SkerryBuffer){ 0 };
}
