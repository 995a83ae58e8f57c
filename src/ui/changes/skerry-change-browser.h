#pragma once

#include "workspace/history/skerry-history.h"

#include <adwaita.h>

/* The files that wait, then those of a diff, and beside them the selected one's lines. Where there is no room for both,
 * a click opens the lines. Its owner loads the lists and gives the actions that change something.
 *
 * Signal "selected": the selected change may be another one. */
#define SKERRY_TYPE_CHANGE_BROWSER (skerry_change_browser_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChangeBrowser, skerry_change_browser, SKERRY, CHANGE_BROWSER, AdwBin)

/* @waiting and @diff may be NULL, and so may @note, which says more about @diff. */
void skerry_change_browser_show (SkerryChangeBrowser *self, SkerryHistory *history, SkerryDiff *waiting,
                                 SkerryDiff *diff, const char *note);
/* NULL if both lists are empty. */
const SkerryChange *skerry_change_browser_get_selected (SkerryChangeBrowser *self);
/* Moves the keyboard focus to the list that has the selection, and uncovers the lists. */
void skerry_change_browser_focus_list (SkerryChangeBrowser *self);
