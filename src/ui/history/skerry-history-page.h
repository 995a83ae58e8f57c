#pragma once

#include "ui/common/pages/skerry-page.h"

/* Lists the histories that no sandbox in the sidebar shows: those of the folders where commands ran, and those of
 * deleted sandboxes. */
#define SKERRY_TYPE_HISTORY_PAGE (skerry_history_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHistoryPage, skerry_history_page, SKERRY, HISTORY_PAGE, SkerryPage)

/* Does nothing for an ID that is not listed. */
void skerry_history_page_open (SkerryHistoryPage *self, const char *id);
