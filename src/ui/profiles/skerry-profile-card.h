#pragma once

#include "profiles/skerry-profile.h"

#include <adwaita.h>

/* A profile with its summary, switch and menu. Activating it opens its settings. */
#define SKERRY_TYPE_PROFILE_CARD (skerry_profile_card_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileCard, skerry_profile_card, SKERRY, PROFILE_CARD, GtkListBoxRow)

GtkWidget *skerry_profile_card_new (SkerryProfile *profile);
