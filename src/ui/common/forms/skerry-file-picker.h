#pragma once

#include <gtk/gtk.h>

/* Lets the user choose a file, and reads it. Of a file over @limit it gives one byte more than that, for the caller's
 * check to refuse. The task's source object is @parent. */
void skerry_pick_file_async (GtkWidget *parent, const char *title, gsize limit, GAsyncReadyCallback callback,
                             gpointer user_data);
/* NULL when there is nothing to do: none was chosen, @parent has gone, or the user was told that reading failed. @name
 * may be NULL. */
GBytes *skerry_pick_file_finish (GAsyncResult *result, char **name);
