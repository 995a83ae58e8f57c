#pragma once

#include "workspace/history/skerry-history.h"

#include <adwaita.h>

/* Restores as skerry_history_restore_async() does, asking the user what must be asked and telling how it went. The
 * task's source object is @parent. @diff is what the user is looking at. */
void skerry_restore_flow_async (GtkWidget *parent, SkerryHistory *history, SkerryDiff *diff, SkerrySpan span,
                                const char *path, GAsyncReadyCallback callback, gpointer user_data);
/* The checkpoint taken first, or 0 if nothing was restored. */
guint skerry_restore_flow_finish (GAsyncResult *result);
