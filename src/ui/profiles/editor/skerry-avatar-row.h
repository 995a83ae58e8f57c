#pragma once

#include "profiles/skerry-profile-draft.h"
#include "ui/common/rows/skerry-control-row.h"

/* Chooses a profile's emoji or picture. Signal "changed": the user did. */
#define SKERRY_TYPE_AVATAR_ROW (skerry_avatar_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAvatarRow, skerry_avatar_row, SKERRY, AVATAR_ROW, SkerryControlRow)

void skerry_avatar_row_load (SkerryAvatarRow *self, const SkerryProfileDraft *draft);
void skerry_avatar_row_read (SkerryAvatarRow *self, SkerryProfileDraft *draft);
/* For the initials. */
void skerry_avatar_row_set_name (SkerryAvatarRow *self, const char *name);
