#pragma once

#include <adwaita.h>

#include "gateway/guard/skerry-guard.h"

/* One host that a sandbox tried to reach: when, how much, the verdict, and a menu to change that. */
#define SKERRY_TYPE_VISIT_ROW (skerry_visit_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryVisitRow, skerry_visit_row, SKERRY, VISIT_ROW, AdwActionRow)

GtkWidget *skerry_visit_row_new (SkerryHostVisit *visit, SkerryGuard *guard, gboolean of_profile);
