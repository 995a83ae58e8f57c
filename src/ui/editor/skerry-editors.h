#pragma once

#include <gio/gdesktopappinfo.h>

/* The text editors among the desktop's applications, and the commands that open a project or a file in one. It needs no
 * display. A file's type never chooses the program, since the agent names the file, and some types are run. */

#define SKERRY_EDITOR_KEY "editor"

/* Blocks. GDesktopAppInfo, with the one that Skerry would choose first: the default for text if it opens folders, else
 * another that does, else the default. Those for the terminal come last. */
GPtrArray *skerry_editors_list (void);
/* Blocks. The one with the desktop ID @id, or the first for "". Fails with SKERRY_ERROR_NOT_FOUND. */
GDesktopAppInfo *skerry_editors_choose (const char *id, GError **error);

/* Blocks. The real path of a regular file within @project, from a @path that is relative to it or as a sandbox has it.
 * @path is untrusted. */
char *skerry_editor_resolve_file (const char *project, const char *path, GError **error);

/* Both take an absolute path, which therefore cannot pass for an option. A @line of 0 is none. */
GStrv skerry_editor_dup_file_command (GDesktopAppInfo *editor, const char *path, guint line);
GStrv skerry_editor_dup_folder_command (GDesktopAppInfo *editor, const char *path, GError **error);
