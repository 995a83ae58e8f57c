#pragma once

#include <adwaita.h>

/* The core's inbox, under what it has cost. It follows that while it is on screen, and does no work while it is not. */
#define SKERRY_TYPE_INBOX_VIEW (skerry_inbox_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInboxView, skerry_inbox_view, SKERRY, INBOX_VIEW, AdwBin)
