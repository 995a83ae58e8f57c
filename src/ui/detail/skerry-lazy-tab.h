#pragma once

#include <adwaita.h>

/* Makes a widget of its "view-type" when it is first shown, and hands its "sandbox" on to that. */
#define SKERRY_TYPE_LAZY_TAB (skerry_lazy_tab_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLazyTab, skerry_lazy_tab, SKERRY, LAZY_TAB, AdwBin)
