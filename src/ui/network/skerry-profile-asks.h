#pragma once

#include <adwaita.h>

/* A banner for each profile whose commands have asked for a host. It takes no room while none is asking. */
#define SKERRY_TYPE_PROFILE_ASKS (skerry_profile_asks_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileAsks, skerry_profile_asks, SKERRY, PROFILE_ASKS, GtkBox)
