#include "config.h"

#include "runtime/skerry-exec.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

/* So many bytes count as progress. A command cannot hold its caller by sending one now and then. */
#define PROGRESS_SIZE 4096

/* Both directions move at once, because a command whose output is not read stops reading too. They run in a main
 * context of their own, so the caller's thread is the only one involved. */
typedef struct
{
  SkerryExec *exec;
  GInputStream *input;
  GOutputStream *output;
  guint seconds;
  gboolean renews; /* The seconds start again with each progress. */
  gsize moved;     /* Bytes since the last progress. */
  GSource *timeout;
  GCancellable *stop; /* Ends whichever direction is still under way. */
  gboolean feeding;
  gboolean reading;
  gboolean timed_out;
  GError *input_error;
  GError *output_error;
  guint8 buffer[32 * 1024];
  guint8 input_buffer[32 * 1024];
} Exchange;

G_DEFINE_ABSTRACT_TYPE (SkerryExec, skerry_exec, G_TYPE_IO_STREAM)

static void
skerry_exec_class_init (SkerryExecClass *klass)
{
}

static void
skerry_exec_init (SkerryExec *self)
{
}

void
skerry_exec_close_input (SkerryExec *self)
{
  SKERRY_EXEC_GET_CLASS (self)->close_input (self);
}

gboolean
skerry_exec_resize (SkerryExec *self, guint rows, guint columns, GError **error)
{
  return SKERRY_EXEC_GET_CLASS (self)->resize (self, rows, columns, error);
}

gboolean
skerry_exec_wait (SkerryExec *self, int *exit_status, GCancellable *cancellable, GError **error)
{
  return SKERRY_EXEC_GET_CLASS (self)->wait (self, exit_status, cancellable, error);
}

static void
count_bytes (Exchange *exchange, gsize size)
{
  exchange->moved += size;
  if (!exchange->renews || exchange->timed_out || exchange->moved < PROGRESS_SIZE)
    return;
  exchange->moved = 0;
  g_source_set_ready_time (exchange->timeout, g_get_monotonic_time () + (gint64) exchange->seconds * G_USEC_PER_SEC);
}

static void fed_cb (GObject *source, GAsyncResult *result, gpointer user_data);

/* Blocks. The input is read here, since an asynchronous read may use another thread. */
static void
feed_more (Exchange *exchange)
{
  gssize length = 0;

  if (exchange->input != NULL && exchange->input_error == NULL)
    length = g_input_stream_read (exchange->input, exchange->input_buffer, sizeof exchange->input_buffer, NULL,
                                  &exchange->input_error);
  exchange->feeding = length > 0;
  if (exchange->feeding)
    g_output_stream_write_all_async (g_io_stream_get_output_stream (G_IO_STREAM (exchange->exec)),
                                     exchange->input_buffer, length, G_PRIORITY_DEFAULT, exchange->stop, fed_cb,
                                     exchange);
  else
    skerry_exec_close_input (exchange->exec);
}

static void
fed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Exchange *exchange = user_data;
  gsize length;

  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, &length, &exchange->input_error))
    count_bytes (exchange, length);
  feed_more (exchange);
}

static void read_cb (GObject *source, GAsyncResult *result, gpointer user_data);

static void
read_more (Exchange *exchange)
{
  g_input_stream_read_async (g_io_stream_get_input_stream (G_IO_STREAM (exchange->exec)), exchange->buffer,
                             sizeof exchange->buffer, G_PRIORITY_DEFAULT, exchange->stop, read_cb, exchange);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Exchange *exchange = user_data;
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &exchange->output_error);

  if (length > 0 && exchange->output != NULL)
    g_output_stream_write_all (exchange->output, exchange->buffer, length, NULL, NULL, &exchange->output_error);
  if (length > 0 && exchange->output_error == NULL)
    {
      count_bytes (exchange, length);
      read_more (exchange);
      return;
    }
  exchange->reading = FALSE;
  g_cancellable_cancel (exchange->stop);
}

static gboolean
timed_out_cb (gpointer user_data)
{
  Exchange *exchange = user_data;

  exchange->timed_out = exchange->reading;
  g_cancellable_cancel (exchange->stop);
  return G_SOURCE_REMOVE;
}

static gboolean
cancelled_cb (int fd, GIOCondition condition, gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_REMOVE;
}

static void
run_exchange (Exchange *exchange, GCancellable *cancellable)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) timeout = g_timeout_source_new (exchange->seconds * 1000);
  /* By its descriptor, since in GLib 2.74 a GCancellableSource can leak when another thread cancels it. */
  int cancellation_fd = g_cancellable_get_fd (cancellable);
  g_autoptr (GSource) cancellation = g_unix_fd_source_new (cancellation_fd, G_IO_IN);

  exchange->timeout = timeout;
  g_source_set_callback (timeout, timed_out_cb, exchange, NULL);
  g_source_attach (timeout, context);
  g_source_set_callback (cancellation, G_SOURCE_FUNC (cancelled_cb), exchange->stop, NULL);
  g_source_attach (cancellation, context);

  g_main_context_push_thread_default (context);
  feed_more (exchange);
  read_more (exchange);
  while (exchange->feeding || exchange->reading)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);

  g_source_destroy (timeout);
  g_source_destroy (cancellation);
  if (cancellation_fd >= 0)
    g_cancellable_release_fd (cancellable);
}

/* Blocks. */
static gboolean
communicate (SkerryExec *self, GInputStream *input, GOutputStream *output, guint seconds, gboolean renews,
             GCancellable *cancellable, GError **input_error, GError **error)
{
  g_return_val_if_fail (seconds > 0, FALSE);

  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Exchange exchange = { self, input, output, seconds, renews, .stop = stop, .reading = TRUE };

  run_exchange (&exchange, cancellable);
  if (exchange.input_error != NULL)
    g_propagate_error (input_error, exchange.input_error);
  if (exchange.output_error == NULL)
    return TRUE;

  if (exchange.timed_out)
    {
      g_clear_error (&exchange.output_error);
      g_set_error_literal (&exchange.output_error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                           _ ("The sandbox did not answer in time."));
    }
  g_propagate_error (error, exchange.output_error);
  return FALSE;
}

gboolean
skerry_exec_communicate (SkerryExec *self, GInputStream *input, GOutputStream *output, guint seconds,
                         GCancellable *cancellable, GError **input_error, GError **error)
{
  return communicate (self, input, output, seconds, FALSE, cancellable, input_error, error);
}

gboolean
skerry_exec_stream (SkerryExec *self, GInputStream *input, GOutputStream *output, guint idle_seconds,
                    GCancellable *cancellable, GError **input_error, GError **error)
{
  return communicate (self, input, output, idle_seconds, TRUE, cancellable, input_error, error);
}
