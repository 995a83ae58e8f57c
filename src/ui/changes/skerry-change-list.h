#pragma once

#include "workspace/checkpoints/skerry-diff.h"

#include <adwaita.h>

/* The files of a diff, or those that wait. Property "label": its accessible name. Signals "selected" and "activated",
 * for what the user does. */
#define SKERRY_TYPE_CHANGE_LIST (skerry_change_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChangeList, skerry_change_list, SKERRY, CHANGE_LIST, AdwBin)

/* Touches only the rows that differ, and keeps the selected path if @diff, which may be NULL, has it. */
void skerry_change_list_set_diff (SkerryChangeList *self, SkerryDiff *diff);
/* A list that is active has a selected row unless it is empty, and one that is not has none. */
void skerry_change_list_set_active (SkerryChangeList *self, gboolean active);
const SkerryChange *skerry_change_list_get_selected (SkerryChangeList *self);
/* Makes it as tall as its rows, up to @height. */
void skerry_change_list_limit_height (SkerryChangeList *self, int height);
/* Whether one click activates a row, for when its diff is not beside the list. */
void skerry_change_list_set_narrow (SkerryChangeList *self, gboolean narrow);

/* "Added", "Changed", "Deleted" or "Renamed"; "" for none. */
const char *skerry_change_kind_describe (SkerryChangeKind kind);
/* The same with a renamed file's old path, or "Conflict" or "Held" for one that waits. */
char *skerry_change_dup_state (const SkerryChange *change);
/* A label such as "+12 −3", in green and red. */
GtkWidget *skerry_line_counts_new (guint added, guint removed);
