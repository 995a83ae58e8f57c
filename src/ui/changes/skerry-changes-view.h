#pragma once

#include "workspace/history/skerry-history.h"

#include <adwaita.h>

/* What a history holds and what waits in it, with the ways to answer and to undo. It follows the history while it is on
 * screen, and does no work while it is not. As the Changes tab it gets the property "sandbox", which may be NULL. */
#define SKERRY_TYPE_CHANGES_VIEW (skerry_changes_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChangesView, skerry_changes_view, SKERRY, CHANGES_VIEW, GtkBox)

/* For the history of commands or of a deleted sandbox. */
SkerryChangesView *skerry_changes_view_new (SkerryHistory *history);
/* Shows only what one @command did, which started at @time, in seconds since 1970. Call it before it is on screen. */
void skerry_changes_view_pin_command (SkerryChangesView *self, const char *command, gint64 time);
