#include "config.h"

#include "runtime/skerry-exec.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

/* Both directions move at once, because a command whose output is not read stops reading too. They run in a main
 * context of their own, so the caller's thread is the only one involved. */
typedef struct
{
  SkerryExec *exec;
  GOutputStream *output;
  GCancellable *stop; /* Ends whichever direction is still under way. */
  gboolean feeding;
  gboolean reading;
  gboolean timed_out;
  GError *input_error;
  GError *output_error;
  guint8 buffer[32 * 1024];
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
fed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Exchange *exchange = user_data;

  g_output_stream_splice_finish (G_OUTPUT_STREAM (source), result, &exchange->input_error);
  skerry_exec_close_input (exchange->exec);
  exchange->feeding = FALSE;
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
run_exchange (Exchange *exchange, GInputStream *input, guint seconds, GCancellable *cancellable)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) timeout = g_timeout_source_new (seconds * 1000);
  /* By its descriptor, since in GLib 2.74 a GCancellableSource can leak when another thread cancels it. */
  int cancellation_fd = g_cancellable_get_fd (cancellable);
  g_autoptr (GSource) cancellation = g_unix_fd_source_new (cancellation_fd, G_IO_IN);

  g_source_set_callback (timeout, timed_out_cb, exchange, NULL);
  g_source_attach (timeout, context);
  g_source_set_callback (cancellation, G_SOURCE_FUNC (cancelled_cb), exchange->stop, NULL);
  g_source_attach (cancellation, context);

  g_main_context_push_thread_default (context);
  if (input != NULL)
    g_output_stream_splice_async (g_io_stream_get_output_stream (G_IO_STREAM (exchange->exec)), input,
                                  G_OUTPUT_STREAM_SPLICE_NONE, G_PRIORITY_DEFAULT, exchange->stop, fed_cb, exchange);
  else
    skerry_exec_close_input (exchange->exec);
  read_more (exchange);
  while (exchange->feeding || exchange->reading)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);

  g_source_destroy (timeout);
  g_source_destroy (cancellation);
  if (cancellation_fd >= 0)
    g_cancellable_release_fd (cancellable);
}

gboolean
skerry_exec_communicate (SkerryExec *self, GInputStream *input, GOutputStream *output, guint seconds,
                         GCancellable *cancellable, GError **input_error, GError **error)
{
  g_return_val_if_fail (seconds > 0, FALSE);

  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Exchange exchange = { self, output, stop, .feeding = input != NULL, .reading = TRUE };

  run_exchange (&exchange, input, seconds, cancellable);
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
