#pragma once

#include <gio/gio.h>

/* A command that runs in a sandbox. Its output ends when it does, whatever it left in the background. Dropping the last
 * reference kills it. */
#define SKERRY_TYPE_COMMAND (skerry_command_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommand, skerry_command, SKERRY, COMMAND, GObject)

typedef enum
{
  SKERRY_COMMAND_NONE = 0,
  SKERRY_COMMAND_MERGE_STDERR = 1, /* Into standard output, in the order written. */
} SkerryCommandFlags;

GOutputStream *skerry_command_get_stdin (SkerryCommand *self);
void skerry_command_close_stdin (SkerryCommand *self);
GInputStream *skerry_command_get_stdout (SkerryCommand *self);
GInputStream *skerry_command_get_stderr (SkerryCommand *self);

/* Ends its whole process tree, after a second's notice. */
void skerry_command_kill (SkerryCommand *self);
/* Gives the exit status, 128 plus the signal that ended it, or -1 and SKERRY_ERROR_UNAVAILABLE if the link ended. */
void skerry_command_wait_async (SkerryCommand *self, GAsyncReadyCallback callback, gpointer user_data);
int skerry_command_wait_finish (SkerryCommand *self, GAsyncResult *result, GError **error);

/* For a command that runs some other way than over a link. The streams must be pollable. @kill is called, with
 * @user_data, each time that the command is to be killed before it has ended; @destroy when the command is freed. Its
 * owner tells of the end, with the exit status or SKERRY_COMMAND_LOST. */
#define SKERRY_COMMAND_LOST (-1)
SkerryCommand *skerry_command_new (GOutputStream *input, GInputStream *output, GInputStream *errors,
                                   void (*kill) (gpointer user_data), gpointer user_data, GDestroyNotify destroy);
void skerry_command_ended (SkerryCommand *self, int status);
