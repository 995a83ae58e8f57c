#pragma once

#include "workspace/history/skerry-report.h"

/* Shows the versions that wait for the user, and carries out their answers. These calls lock the journal themselves. */

/* Blocks. Adds what waits to @report. Without a @project, each is compared with nothing. */
gboolean skerry_review_list (SkerryReport *report, const SkerryProject *project, GCancellable *cancellable,
                             GError **error);
/* Blocks. @ids is an array of gint64. @project is NULL to reject them. */
SkerryOutcome *skerry_review_answer (SkerryWorkspace *workspace, SkerryEndpoint *project, GArray *ids, GError **error);
