#pragma once

#include "commands/container/skerry-command-copy.h"

/* Every SkerryCommandCopy, also those whose sandbox is gone while its journal is kept. So whoever obtains the history
 * of a command sandbox gets one that masks its secrets and knows its project. It passes changes of the user's choices
 * on to the copies. SkerryCommandRunner owns it, and it is for the main thread. */
#define SKERRY_TYPE_COMMAND_COPIES (skerry_command_copies_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandCopies, skerry_command_copies, SKERRY, COMMAND_COPIES, GObject)

SkerryCommandCopies *skerry_command_copies_new (SkerryStore *store, SkerryProfiles *profiles);

/* The copies that these return live as long as @self. */

/* It is made if there is none, but not stored before it is used or found. */
SkerryCommandCopy *skerry_command_copies_obtain (SkerryCommandCopies *self, SkerryGroupKey *key);
/* Those that are stored for the server with the ID @server. */
GPtrArray *skerry_command_copies_list (SkerryCommandCopies *self, const char *server);
