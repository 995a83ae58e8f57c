#include "config.h"

#include "cli/io/skerry-input.h"

#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <termios.h>

#include "base/skerry-error.h"
#include "cli/io/skerry-output.h"

static struct termios echoing;

gboolean
skerry_input_is_person (void)
{
  return isatty (STDIN_FILENO) && isatty (STDERR_FILENO);
}

char *
skerry_input_ask (const char *prompt, GCancellable *cancellable)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (input);

  skerry_print_styled (stderr, SKERRY_STYLE_BOLD, "%s ", prompt);

  char *line = g_data_input_stream_read_line (lines, NULL, cancellable, NULL);

  if (line == NULL)
    fputc ('\n', stderr);
  return line != NULL ? g_strstrip (line) : NULL;
}

gboolean
skerry_input_confirm (const char *question)
{
  g_autofree char *prompt = g_strdup_printf (_ ("%s [y/N]"), question);
  g_autofree char *answer = skerry_input_ask (prompt, NULL);

  return answer != NULL && rpmatch (answer) == 1;
}

static void
restore_echo_and_die (int signal_number)
{
  tcsetattr (STDIN_FILENO, TCSAFLUSH, &echoing); // NOLINT(bugprone-signal-handler,cert-sig30-c): POSIX allows it.
  signal (signal_number, SIG_DFL);
  raise (signal_number);
}

char *
skerry_input_ask_secret (const char *prompt)
{
  if (tcgetattr (STDIN_FILENO, &echoing) != 0)
    return NULL;

  struct termios silent = echoing;
  sighandler_t old_handler = signal (SIGINT, restore_echo_and_die);

  silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL;
  tcsetattr (STDIN_FILENO, TCSANOW, &silent);

  char *secret = skerry_input_ask (prompt, NULL);

  tcsetattr (STDIN_FILENO, TCSANOW, &echoing);
  signal (SIGINT, old_handler);
  return secret;
}

static GInputStream *
open_input (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  if (g_str_equal (path, "-"))
    return g_unix_input_stream_new (STDIN_FILENO, FALSE);
  return G_INPUT_STREAM (g_file_read (file, NULL, error));
}

char *
skerry_input_read (const char *path, gsize limit, GError **error)
{
  g_autoptr (GInputStream) input = open_input (path, error);
  const char *name = g_str_equal (path, "-") ? _ ("standard input") : path;
  g_autofree char *text = g_malloc0 (limit + 2);
  gsize length = 0;

  if (input == NULL || !g_input_stream_read_all (input, text, limit + 1, &length, NULL, error))
    return NULL;

  g_autofree char *size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

  if (length > limit)
    skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("There is more than %s in %s"), size, name);
  else if (!g_utf8_validate_len (text, length, NULL))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Expected UTF-8 text in %s"), name);
  else
    return g_steal_pointer (&text);
  return NULL;
}

static gboolean
interrupted_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static gpointer
await_interrupt (gpointer cancellable)
{
  while (!g_cancellable_is_cancelled (cancellable))
    g_main_context_iteration (NULL, TRUE);
  g_object_unref (cancellable);
  return NULL;
}

GCancellable *
skerry_input_catch_interrupt (void)
{
  GCancellable *cancellable = g_cancellable_new ();

  /* Cancelling needs a thread of its own: the main thread blocks in reads, and a signal handler may not call
   * g_cancellable_cancel(). */
  g_unix_signal_add (SIGINT, interrupted_cb, cancellable);
  g_thread_unref (g_thread_new ("interrupt", await_interrupt, g_object_ref (cancellable)));
  return cancellable;
}
