#pragma once

#include <adwaita.h>

/* The Preferences dialog: the engine, the terminal, the proxy's port and the saved keys. */
#define SKERRY_TYPE_PREFERENCES (skerry_preferences_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPreferences, skerry_preferences, SKERRY, PREFERENCES, AdwPreferencesPage)

void skerry_preferences_present (GtkWidget *parent);
