#pragma once

#include <gio/gio.h>

/* Joins this process's standard streams to a command in the core, through sockets of which the core gets one end. The
 * streams themselves are not passed, because the core would have to make them non-blocking, which would affect every
 * program that shares them. The subcommand owns it, and it copies on threads of its own. */
typedef struct _SkerryAttachment SkerryAttachment;

/* @far_ends receives what to pass to the core. */
SkerryAttachment *skerry_attachment_new (GUnixFDList **far_ends, GError **error);
/* From now on bytes are copied, and Ctrl+C or SIGTERM stops the command; a second one ends this program. */
void skerry_attachment_start (SkerryAttachment *self);
/* Whether a person can be asked while a command runs: standard error is the terminal, and this program is in its
 * foreground. */
gboolean skerry_attachment_can_ask (void);
/* Blocks. Prints @prompt and returns the line that is typed on the terminal, stripped. The command does not get that
 * line, and input that is piped to it goes on. NULL if nobody can be asked, or once the command has ended. */
char *skerry_attachment_ask (SkerryAttachment *self, const char *prompt);
/* Blocks until the output is written, and frees it. Gives the signal that stopped the command, or 0. FALSE if some
 * output could not be written. */
gboolean skerry_attachment_finish (SkerryAttachment *self, int *stop_signal, GError **error);
