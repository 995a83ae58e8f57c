#pragma once

#include "gateway/tokens/skerry-credential.h"

/* Reads the tokens in the settings of npm, Yarn, pip, curl and git. The files are untrusted. A token counts only if the
 * same file names its host, and a reference to a variable is never filled in. Any thread may use it. */

/* Whether it knows the file at @path, by its name. */
gboolean skerry_token_files_knows (const char *path);
/* Puts a read-only SkerryCredential in @found for each address. As in the programs, a later setting wins. */
void skerry_token_files_read (const char *path, GBytes *content, GPtrArray *found);
