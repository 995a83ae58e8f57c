#pragma once

#include <gio/gio.h>

/* Whether a person can be asked something. */
gboolean skerry_input_is_person (void);

/* Prints @prompt and returns the line that is typed, stripped. NULL at the end of the input, or once cancelled. */
char *skerry_input_ask (const char *prompt, GCancellable *cancellable);
gboolean skerry_input_confirm (const char *question);
/* Without showing what is typed. */
char *skerry_input_ask_secret (const char *prompt);

/* All the text in the file at @path, or on standard input for "-". More than @limit bytes are refused. */
char *skerry_input_read (const char *path, gsize limit, GError **error);

/* From now on, Ctrl+C cancels what this returns, and a second one ends the program. */
GCancellable *skerry_input_catch_interrupt (void);
