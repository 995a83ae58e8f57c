#pragma once

#include <adwaita.h>

/* For the test programs that need a display; test_text.py runs them. */

void stage_init (int *argc, char ***argv);
void stage_set_dark (gboolean dark);
/* A window that scrolls @content, once that has settled. */
GtkWindow *stage_show (GtkWidget *content, int width);
/* Lets a few frames pass. */
void stage_settle (GtkWindow *window);
/* All of @widget as it is drawn. It is also saved among the screenshots, as @name. */
GdkTexture *stage_render (GtkWidget *widget, const char *name);
