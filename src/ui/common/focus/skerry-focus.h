#pragma once

#include <adwaita.h>

/* The `focus` of an AdwBin that has a `grab_focus` of its own. GTK's would call that whenever Tab enters the bin or
 * Shift+Tab leaves it, and so pass over the controls before the one that it picks, or never get out. */
gboolean skerry_bin_focus_child (GtkWidget *bin, GtkDirectionType direction);

/* The `focus` of a GtkListBoxRow that is not focusable. GTK's claims the focus for it anyway, which stops Shift+Tab. */
gboolean skerry_row_focus_child (GtkWidget *row, GtkDirectionType direction);

/* Keeps Tab out of the child while @expander is collapsed, where GTK 4.8 would lose the focus for good. */
void skerry_expander_guard_focus (GtkExpander *expander);

/* Keeps Tab alive in @window after the focused widget was removed and the page that held it was hidden. */
void skerry_toplevel_guard_focus (GtkWindow *window);
