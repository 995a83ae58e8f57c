#pragma once

#include "net/ssh/skerry-ssh-address.h"

/* An account on another machine, reached with the system's ssh over one shared login, which is made when it is first
 * needed and again after it dropped. It never prompts. Its server owns it, and any thread may use it.
 * Its ssh processes end with the object, and with this process however that ends. */
#define SKERRY_TYPE_SSH (skerry_ssh_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySsh, skerry_ssh, SKERRY, SSH, GObject)

SkerrySsh *skerry_ssh_new (const SkerrySshAddress *address);
const SkerrySshAddress *skerry_ssh_get_address (SkerrySsh *self);

/* Blocks, unless it is logged in. Unlike the other functions, which fail with SKERRY_ERROR_UNAVAILABLE and the same
 * words, it tells the causes apart (skerry-ssh-failure.h). */
gboolean skerry_ssh_log_in (SkerrySsh *self, GCancellable *cancellable, GError **error);
/* Blocks. Logs in, and returns the name of the socket through which other ssh processes share the login. */
char *skerry_ssh_dup_control (SkerrySsh *self, GCancellable *cancellable, GError **error);
/* Ends the login, and with it everything that goes over it. */
void skerry_ssh_log_out (SkerrySsh *self);
/* The same, and it never logs in again. */
void skerry_ssh_close (SkerrySsh *self);

/* The process that ends when the present login does, or NULL while there is none. It does not block. */
GSubprocess *skerry_ssh_dup_login (SkerrySsh *self);
/* Sets the error for a connection that dropped, and returns FALSE. */
gboolean skerry_ssh_fail_lost (SkerrySsh *self, GError **error);

/* Blocks. Starts @script in `sh` there, in the home folder, with @arguments (or NULL) as "$@". Neither is on a command
 * line here or there. All three streams are pipes, and carry nothing of what the login shell printed. */
GSubprocess *skerry_ssh_start (SkerrySsh *self, const char *script, const char *const *arguments,
                               GCancellable *cancellable, GError **error);

#define SKERRY_SSH_MAX_OUTPUT (16 * 1024 * 1024)

/* Blocks. Runs such a script to its end, with @input (or NULL), and returns its output. A NUL follows the bytes, so
 * that they can be read as a string. An exit status other than 0 is SKERRY_ERROR_FAILED with the start of standard
 * error as the message; more output than the limit above is SKERRY_ERROR_TOO_LARGE. */
GBytes *skerry_ssh_run (SkerrySsh *self, const char *script, const char *const *arguments, GBytes *input,
                        GCancellable *cancellable, GError **error);
