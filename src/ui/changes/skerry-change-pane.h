#pragma once

#include "workspace/history/skerry-history.h"

#include <adwaita.h>

/* One change with its lines. Its buttons use the actions changes.back and changes.restore-file, and
 * changes.accept and changes.reject for one that waits. */
#define SKERRY_TYPE_CHANGE_PANE (skerry_change_pane_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChangePane, skerry_change_pane, SKERRY, CHANGE_PANE, GtkBox)

/* With a NULL @change it shows nothing. */
void skerry_change_pane_show (SkerryChangePane *self, SkerryHistory *history, SkerryDiff *diff,
                              const SkerryChange *change);
void skerry_change_pane_set_narrow (SkerryChangePane *self, gboolean narrow);
