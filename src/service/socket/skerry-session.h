#pragma once

#include <glib.h>

/* MCP clients, cron and the like start a program with little more than HOME and PATH. Without the variables of the
 * user's session it would find neither the running core nor the database, keyring and engine. So a core saves those
 * variables in ~/.local/state/skerry/session, a path that depends only on HOME, and such a program reads them back. */

/* Blocks. Sets the variables that are missing, if the environment lacks the session's. Call it first in main(): it
 * changes the environment, and GLib reads the XDG folders only once. */
void skerry_session_restore (void);
/* Whether this process, or the one that started it, had to do that. */
gboolean skerry_session_was_restored (void);

/* Blocks. Saves this process's variables, unless they were restored. None of them holds a secret. */
void skerry_session_save (void);
