#pragma once

#include "link/skerry-link-session.h"

/* A command that runs in a sandbox, over a link or over ssh. Its output ends when it does, whatever it left in the
 * background. It is for the main thread, and dropping the last reference kills it. */
#define SKERRY_TYPE_PROCESS (skerry_process_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProcess, skerry_process, SKERRY, PROCESS, GObject)

typedef enum
{
  SKERRY_PROCESS_NONE = 0,
  SKERRY_PROCESS_MERGE_STDERR = 1, /* Into standard output, in the order written. */
} SkerryProcessFlags;

GOutputStream *skerry_process_get_stdin (SkerryProcess *self);
void skerry_process_close_stdin (SkerryProcess *self);
GInputStream *skerry_process_get_stdout (SkerryProcess *self);
GInputStream *skerry_process_get_stderr (SkerryProcess *self);

/* Ends its whole process tree, after a second's notice. */
void skerry_process_kill (SkerryProcess *self);
/* Gives the exit status, 128 plus the signal that ended it, or -1 and SKERRY_ERROR_UNAVAILABLE if the link ended. */
void skerry_process_wait_async (SkerryProcess *self, GAsyncReadyCallback callback, gpointer user_data);
int skerry_process_wait_finish (SkerryProcess *self, GAsyncResult *result, GError **error);

/* For SkerryLink. While it runs, the process keeps itself in @running under its ID, without a reference. */
SkerryProcess *skerry_process_start (SkerryLinkSession *session, GHashTable *running, const char *const *argv,
                                     SkerryProcessFlags flags, GError **error);

/* For a command that runs some other way than over a link. The streams must be pollable. @kill is called, with
 * @user_data, each time that the command is to be killed before it has ended; @destroy when the command is freed. Its
 * owner tells of the end, with the exit status or SKERRY_PROCESS_LOST. */
#define SKERRY_PROCESS_LOST (-1)
SkerryProcess *skerry_process_new (GOutputStream *input, GInputStream *output, GInputStream *errors,
                                   void (*kill) (gpointer user_data), gpointer user_data, GDestroyNotify destroy);
void skerry_process_ended (SkerryProcess *self, int status);
