#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <gtk/gtk.h>

/* Opens the agent's own interface, on @session_id unless that is NULL, or a shell, in the user's terminal. With no
 * terminal to be found, they offer the command to copy. */
void skerry_open_terminal (GtkWidget *widget, SkerrySandbox *sandbox, const char *session_id);
void skerry_open_shell (GtkWidget *widget, SkerrySandbox *sandbox);
/* The same for any command of this computer. */
void skerry_run_in_terminal (GtkWidget *widget, const char *const *command);

/* Finds the words that go before a command to run it in a terminal: from the preference, xdg-terminal-exec, $TERMINAL
 * or the common terminals, in that order. A preference that cannot be used is an error. */
void skerry_find_terminal_async (gpointer source_object, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
GStrv skerry_find_terminal_finish (GAsyncResult *result, GError **error);
