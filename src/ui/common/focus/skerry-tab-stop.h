#pragma once

#include <adwaita.h>

/* Holds a list view in a scrolled window. Tab enters it at a row in view and leaves at once; the arrows move within. */
#define SKERRY_TYPE_TAB_STOP (skerry_tab_stop_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTabStop, skerry_tab_stop, SKERRY, TAB_STOP, AdwBin)

GtkWidget *skerry_tab_stop_new (GtkWidget *scroller);
