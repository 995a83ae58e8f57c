#pragma once

#include <adwaita.h>

/* A profile's picture, or else its emoji, or else its initials. */
#define SKERRY_TYPE_AVATAR (skerry_avatar_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAvatar, skerry_avatar, SKERRY, AVATAR, AdwBin)

/* @picture may be NULL. */
void skerry_avatar_show (SkerryAvatar *self, const char *name, const char *emoji, GBytes *picture);
