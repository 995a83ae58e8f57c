#pragma once

#include <gio/gio.h>

/* A command that a runtime has started in a container, as a stream: what is written is its input, and what is read is
 * its standard output and nothing else. The input stream is pollable. One thread may use it at a time. Closing it need
 * not end the command. */
#define SKERRY_TYPE_EXEC (skerry_exec_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryExec, skerry_exec, SKERRY, EXEC, GIOStream)

typedef struct
{
  const char *const *argv;
  const char *const *environment; /* NAME=value, or NULL. */
  gboolean tty;
  GOutputStream *errors; /* Gets its standard error while its output is read. May be NULL, and is unused with a tty. */
} SkerryExecOptions;

struct _SkerryExecClass
{
  GIOStreamClass parent_class;

  void (*close_input) (SkerryExec *self);
  gboolean (*resize) (SkerryExec *self, guint rows, guint columns, GError **error);
  gboolean (*wait) (SkerryExec *self, int *exit_status, GCancellable *cancellable, GError **error);
};

/* The command sees the end of its input, and its output goes on. */
void skerry_exec_close_input (SkerryExec *self);
/* Blocks. Sets the size of its terminal. */
gboolean skerry_exec_resize (SkerryExec *self, guint rows, guint columns, GError **error);
/* Blocks for a few seconds at most. For after its output has ended; if it runs all the same, that is
 * SKERRY_ERROR_UNAVAILABLE. */
gboolean skerry_exec_wait (SkerryExec *self, int *exit_status, GCancellable *cancellable, GError **error);

/* Blocks. Feeds it @input and writes its output to @output (either may be NULL) until the output ends. After @seconds
 * it gives up with G_IO_ERROR_TIMED_OUT. If the command did not take all of @input, @input_error says why. */
gboolean skerry_exec_communicate (SkerryExec *self, GInputStream *input, GOutputStream *output, guint seconds,
                                  GCancellable *cancellable, GError **input_error, GError **error);
/* Blocks. The same for streams of any length: it gives up only when next to nothing has moved for @idle_seconds. */
gboolean skerry_exec_stream (SkerryExec *self, GInputStream *input, GOutputStream *output, guint idle_seconds,
                             GCancellable *cancellable, GError **input_error, GError **error);
