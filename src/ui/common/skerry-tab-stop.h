#pragma once

#include <adwaita.h>

/* Holds a long list, which Tab then leaves at once rather than visit every row. The arrow keys move within it. */
#define SKERRY_TYPE_TAB_STOP (skerry_tab_stop_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTabStop, skerry_tab_stop, SKERRY, TAB_STOP, AdwBin)

GtkWidget *skerry_tab_stop_new (GtkWidget *child);
