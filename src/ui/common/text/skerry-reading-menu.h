#pragma once

#include <gtk/gtk.h>

/* Gives @view, which is not editable, a context menu of Copy and Select All. GTK's own also has Cut, Paste, Delete and
 * more, and no way to leave them out. */
void skerry_reading_menu_install (GtkTextView *view);
