#pragma once

#include "profiles/skerry-profile.h"

#include <adwaita.h>

/* A subpage that makes a profile or changes its settings. Nothing is stored until Save. */
#define SKERRY_TYPE_PROFILE_EDITOR (skerry_profile_editor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileEditor, skerry_profile_editor, SKERRY, PROFILE_EDITOR, GtkBox)

/* @profile is NULL for a new one. */
GtkWidget *skerry_profile_editor_new (SkerryProfile *profile);
