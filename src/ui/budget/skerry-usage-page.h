#pragma once

#include "ui/common/pages/skerry-page.h"

/* What sandboxes have used of models in the last 30 days, as a chart and as lists. It follows the ledger while it is
 * mapped. */
#define SKERRY_TYPE_USAGE_PAGE (skerry_usage_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryUsagePage, skerry_usage_page, SKERRY, USAGE_PAGE, SkerryPage)
