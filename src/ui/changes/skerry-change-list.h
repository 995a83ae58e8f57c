#pragma once

#include "workspace/checkpoints/skerry-diff.h"

#include <adwaita.h>

/* The files of a diff. Signals "selected" and "activated". */
#define SKERRY_TYPE_CHANGE_LIST (skerry_change_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChangeList, skerry_change_list, SKERRY, CHANGE_LIST, AdwBin)

/* Keeps the selected path if @diff, which may be NULL, has it. */
void skerry_change_list_set_diff (SkerryChangeList *self, SkerryDiff *diff);
const SkerryChange *skerry_change_list_get_selected (SkerryChangeList *self);
/* Whether one click activates a row, for when its diff is not beside the list. */
void skerry_change_list_set_narrow (SkerryChangeList *self, gboolean narrow);

/* "Added", "Changed" or "Deleted"; "" for none. */
const char *skerry_change_kind_describe (SkerryChangeKind kind);
/* A label such as "+12 −3", in green and red. */
GtkWidget *skerry_line_counts_new (guint added, guint removed);
