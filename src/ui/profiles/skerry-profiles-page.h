#pragma once

#include "ui/common/pages/skerry-page.h"

/* The cards, and what is common to all profiles. */
#define SKERRY_TYPE_PROFILES_PAGE (skerry_profiles_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfilesPage, skerry_profiles_page, SKERRY, PROFILES_PAGE, SkerryPage)
