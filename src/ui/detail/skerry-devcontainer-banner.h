#pragma once

#include <adwaita.h>

/* Says when the project of its "sandbox", which may be NULL, has another dev container than the one accepted, and shows
 * that for review. Signal "accepted" (SkerrySandbox, SkerryDevcontainer *): the user wants it rebuilt with that. */
#define SKERRY_TYPE_DEVCONTAINER_BANNER (skerry_devcontainer_banner_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDevcontainerBanner, skerry_devcontainer_banner, SKERRY, DEVCONTAINER_BANNER, AdwBin)
