#include "relay/skerry-mux.h"

#include "relay/skerry-buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t) 64 * 1024)
/* Stream data is sent only once the output is empty, so only a peer that causes replies and never reads them reaches
 * this limit. */
#define MAX_OUTPUT ((size_t) 8 * 1024 * 1024)

typedef struct
{
  uint32_t id;
  int fd;

  bool reading;
  bool readable;
  bool draining;
  size_t credit;

  bool writing;
  bool blocked;
  bool writable;
  bool peer_ended;
  size_t uncredited; /* Written, but not yet given back to the peer as credit. */
  SkerryBuffer pending;
} Stream;

struct SkerryMux
{
  int epoll_fd;
  int output_fd;
  bool output_blocked;
  bool broken;
  SkerryBuffer output;
  SkerryFrameReader reader;
  SkerryBuffer payload;
  SkerryMuxHandler handler;
  void *user_data;

  Stream *streams[SKERRY_MUX_MAX_STREAMS];
  size_t n_streams;
  size_t turn;
};

static bool
watch (SkerryMux *self, int fd, uint32_t events, Stream *stream)
{
  struct epoll_event event = { .events = events | EPOLLET, .data.ptr = stream };

  return fcntl (fd, F_SETFL, fcntl (fd, F_GETFL) | O_NONBLOCK) == 0 &&
         epoll_ctl (self->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

/* Room to write is watched only while it is lacking: every read at the other end would be an event. */
static void
set_blocked (SkerryMux *self, Stream *stream, bool blocked)
{
  bool *was_blocked = stream != NULL ? &stream->blocked : &self->output_blocked;
  struct epoll_event event = { .events = EPOLLET | (stream != NULL ? EPOLLIN : 0) | (blocked ? EPOLLOUT : 0),
                               .data.ptr = stream };

  if (blocked != *was_blocked)
    epoll_ctl (self->epoll_fd, EPOLL_CTL_MOD, stream != NULL ? stream->fd : self->output_fd, &event);
  *was_blocked = blocked;
}

SkerryMux *
skerry_mux_new (int output_fd, SkerryMuxHandler handler, void *user_data)
{
  SkerryMux *self = skerry_allocate (sizeof *self);

  self->epoll_fd = epoll_create1 (EPOLL_CLOEXEC);
  self->output_fd = output_fd;
  self->handler = handler;
  self->user_data = user_data;
  if (self->epoll_fd >= 0 && watch (self, output_fd, 0, NULL))
    return self;
  skerry_mux_free (self);
  return NULL;
}

static void
remove_stream (SkerryMux *self, size_t index)
{
  Stream *stream = self->streams[index];

  /* Closing is not enough while a forked child still has the descriptor. */
  epoll_ctl (self->epoll_fd, EPOLL_CTL_DEL, stream->fd, NULL);
  close (stream->fd);
  skerry_buffer_clear (&stream->pending);
  free (stream);
  self->streams[index] = self->streams[--self->n_streams];
}

void
skerry_mux_free (SkerryMux *self)
{
  while (self->n_streams > 0)
    remove_stream (self, self->n_streams - 1);
  if (self->epoll_fd >= 0)
    close (self->epoll_fd);
  skerry_buffer_clear (&self->output);
  skerry_buffer_clear (&self->payload);
  free (self);
}

int
skerry_mux_get_fd (SkerryMux *self)
{
  return self->epoll_fd;
}

size_t
skerry_mux_count_streams (SkerryMux *self)
{
  return self->n_streams;
}

static Stream *
find_stream (SkerryMux *self, uint32_t id)
{
  for (size_t i = 0; i < self->n_streams; i++)
    if (self->streams[i]->id == id)
      return self->streams[i];
  return NULL;
}

static void
flush_output (SkerryMux *self)
{
  if (!skerry_buffer_flush (&self->output, self->output_fd) || self->output.length > MAX_OUTPUT)
    self->broken = true;
  set_blocked (self, NULL, self->output.length > 0);
}

static void
queue_frame (SkerryMux *self, const SkerryFrame *frame)
{
  skerry_frame_encode (frame, skerry_buffer_reserve (&self->output, SKERRY_FRAME_HEADER_SIZE));
  self->output.length += SKERRY_FRAME_HEADER_SIZE;
}

static void
queue_signal (SkerryMux *self, SkerryFrameType type, uint32_t id, uint32_t value)
{
  queue_frame (self, &(SkerryFrame){ .type = type, .id = id, .value = value });
}

void
skerry_mux_send (SkerryMux *self, const SkerryFrame *frame, const void *payload)
{
  queue_frame (self, frame);
  skerry_buffer_append (&self->output, payload, frame->length);
  /* What is already blocked waits for skerry_mux_run(), which also resumes the streams. */
  if (!self->output_blocked || self->output.length > MAX_OUTPUT)
    flush_output (self);
}

bool
skerry_mux_add (SkerryMux *self, uint32_t id, int fd, SkerryMuxDirection direction)
{
  Stream *stream = skerry_allocate (sizeof *stream);

  *stream = (Stream){
    .id = id,
    .fd = fd,
    .reading = (direction & SKERRY_MUX_READS) != 0,
    .credit = SKERRY_MUX_WINDOW,
    .writing = (direction & SKERRY_MUX_WRITES) != 0,
    .writable = true,
  };
  if (fd >= 0 && self->n_streams < SKERRY_MUX_MAX_STREAMS && find_stream (self, id) == NULL &&
      watch (self, fd, EPOLLIN, stream))
    {
      self->streams[self->n_streams++] = stream;
      return true;
    }

  free (stream);
  if (fd >= 0)
    close (fd);
  queue_signal (self, SKERRY_FRAME_END, id, 0);
  skerry_mux_send (self, &(SkerryFrame){ .type = SKERRY_FRAME_STOP, .id = id }, NULL);
  return false;
}

void
skerry_mux_drain (SkerryMux *self, uint32_t id)
{
  Stream *stream = find_stream (self, id);

  if (stream != NULL)
    stream->draining = stream->readable = true;
}

static void
abandon_writing (SkerryMux *self, Stream *stream)
{
  if (stream->writing)
    queue_signal (self, SKERRY_FRAME_STOP, stream->id, 0);
  stream->writing = false;
  skerry_buffer_clear (&stream->pending);
}

static void
write_pending (SkerryMux *self, Stream *stream)
{
  size_t before = stream->pending.length;

  if (stream->writable && !skerry_buffer_flush (&stream->pending, stream->fd))
    {
      abandon_writing (self, stream);
      return;
    }

  stream->uncredited += before - stream->pending.length;
  if (stream->uncredited >= SKERRY_MUX_WINDOW / 4)
    {
      queue_signal (self, SKERRY_FRAME_CREDIT, stream->id, stream->uncredited);
      stream->uncredited = 0;
    }

  set_blocked (self, stream, stream->pending.length > 0);
  if (stream->blocked)
    stream->writable = false;
  else if (stream->peer_ended)
    {
      shutdown (stream->fd, SHUT_WR);
      stream->writing = false;
    }
}

/* Whether anything was read from the stream. */
static bool
read_chunk (SkerryMux *self, Stream *stream)
{
  size_t wanted = stream->credit < CHUNK_SIZE ? stream->credit : CHUNK_SIZE;

  if (!stream->reading || !stream->readable || wanted == 0)
    return false;

  uint8_t *room = skerry_buffer_reserve (&self->output, SKERRY_FRAME_HEADER_SIZE + wanted);
  ssize_t count = read (stream->fd, room + SKERRY_FRAME_HEADER_SIZE, wanted);

  if (count > 0)
    {
      skerry_frame_encode (&(SkerryFrame){ .type = SKERRY_FRAME_DATA, .length = count, .id = stream->id }, room);
      self->output.length += SKERRY_FRAME_HEADER_SIZE + count;
      stream->credit -= count;
    }
  else if (count < 0 && errno == EAGAIN && !stream->draining)
    stream->readable = false;
  else
    {
      queue_signal (self, SKERRY_FRAME_END, stream->id, 0);
      stream->reading = false;
    }
  return count > 0;
}

/* A chunk from each stream in turn, so that a bulky one delays a small one by no more than that. */
static void
read_streams (SkerryMux *self)
{
  size_t quiet = 0;

  while (quiet < self->n_streams && !self->broken)
    {
      if (self->output.length >= CHUNK_SIZE)
        flush_output (self);
      if (self->output.length >= CHUNK_SIZE)
        break;
      self->turn = (self->turn + 1) % self->n_streams;
      quiet = read_chunk (self, self->streams[self->turn]) ? 0 : quiet + 1;
    }
}

static void
note_events (SkerryMux *self)
{
  struct epoll_event events[SKERRY_MUX_MAX_STREAMS + 1];
  int count = epoll_wait (self->epoll_fd, events, SKERRY_MUX_MAX_STREAMS + 1, 0);

  for (int i = 0; i < count; i++)
    {
      Stream *stream = events[i].data.ptr;

      if (stream == NULL)
        continue;
      stream->readable |= (events[i].events & (EPOLLIN | EPOLLHUP | EPOLLERR)) != 0;
      stream->writable |= (events[i].events & EPOLLOUT) != 0;
      if ((events[i].events & (EPOLLHUP | EPOLLERR)) != 0)
        abandon_writing (self, stream);
    }
}

bool
skerry_mux_run (SkerryMux *self)
{
  note_events (self);
  for (size_t i = 0; i < self->n_streams; i++)
    if (self->streams[i]->writing)
      write_pending (self, self->streams[i]);

  /* No event comes for an output that empties, so streams that it held back get their turn now. */
  for (bool held_back = true; held_back && !self->broken;)
    {
      read_streams (self);
      held_back = self->output.length >= CHUNK_SIZE;
      flush_output (self);
      held_back &= self->output.length < CHUNK_SIZE;
    }

  for (size_t i = self->n_streams; i > 0; i--)
    if (!self->streams[i - 1]->reading && !self->streams[i - 1]->writing)
      remove_stream (self, i - 1);
  return !self->broken;
}

/* False if the peer takes or gives more than the window. */
static bool
apply_to_stream (Stream *stream, const SkerryFramePiece *piece)
{
  switch (piece->frame.type)
    {
    case SKERRY_FRAME_DATA:
      if (stream->pending.length + stream->uncredited + piece->length > SKERRY_MUX_WINDOW)
        return false;
      if (stream->writing && !stream->peer_ended)
        skerry_buffer_append (&stream->pending, piece->data, piece->length);
      return true;
    case SKERRY_FRAME_CREDIT:
      if (piece->frame.value > SKERRY_MUX_WINDOW - stream->credit)
        return false;
      stream->credit += piece->frame.value;
      return true;
    case SKERRY_FRAME_END:
      stream->peer_ended = true;
      return true;
    default:
      stream->reading = false;
      return true;
    }
}

static bool
take_piece (SkerryMux *self, const SkerryFramePiece *piece)
{
  const SkerryFrame *frame = &piece->frame;
  bool has_payload = frame->type == SKERRY_FRAME_DATA || frame->type == SKERRY_FRAME_RUN;

  if (frame->length > (has_payload ? SKERRY_FRAME_MAX_PAYLOAD : 0))
    return false;

  if (frame->type >= SKERRY_FRAME_DATA && frame->type <= SKERRY_FRAME_STOP)
    {
      Stream *stream = find_stream (self, frame->id);

      /* Frames for a stream that has closed here may still be under way. */
      return stream == NULL || apply_to_stream (stream, piece);
    }

  skerry_buffer_append (&self->payload, piece->data, piece->length);
  if (self->payload.length < frame->length)
    return true;

  bool understood = self->handler (frame, self->payload.data, self->user_data);
  skerry_buffer_clear (&self->payload);
  return understood;
}

void
skerry_mux_feed (SkerryMux *self, const uint8_t *input, size_t length)
{
  SkerryFramePiece piece;

  while (!self->broken && skerry_frame_next (&self->reader, &input, &length, &piece))
    if (!take_piece (self, &piece))
      self->broken = true;
}
