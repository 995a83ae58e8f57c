#pragma once

#include <adwaita.h>

/* The task's source object is @parent. @initial_folder may be NULL. */
void skerry_choose_folder_async (GtkWidget *parent, const char *title, GFile *initial_folder,
                                 GAsyncReadyCallback callback, gpointer user_data);
void skerry_choose_file_async (GtkWidget *parent, const char *title, GFile *initial_folder,
                               GAsyncReadyCallback callback, gpointer user_data);
/* Asks where to save, suggesting @name. */
void skerry_choose_new_file_async (GtkWidget *parent, const char *title, const char *name, GAsyncReadyCallback callback,
                                   gpointer user_data);
/* The chosen file or folder, or NULL when the user chose none. */
GFile *skerry_choose_finish (GAsyncResult *result);

/* Each opens the user's program for it, and tells the user if that fails. */
void skerry_open_uri (GtkWidget *parent, const char *uri);
void skerry_open_folder (GtkWidget *parent, const char *path);

/* The colour of the widget's text. */
void skerry_widget_get_color (GtkWidget *widget, GdkRGBA *color);
