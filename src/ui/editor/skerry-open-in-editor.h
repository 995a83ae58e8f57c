#pragma once

#include <gtk/gtk.h>

/* Opens @project, a folder of this computer, in the user's editor; or, unless it is NULL, the file @path in it, at
 * @line unless that is 0. @path is as skerry_editor_resolve_file() takes it. A failure shows over @widget's window. */
void skerry_open_in_editor (GtkWidget *widget, const char *project, const char *path, guint line);
