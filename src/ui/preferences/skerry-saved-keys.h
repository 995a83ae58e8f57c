#pragma once

#include <adwaita.h>

/* The API keys that the wizard offers again, each with Forget. It asks the keyring only when expanded, since that may
 * ask for a password. */
#define SKERRY_TYPE_SAVED_KEYS (skerry_saved_keys_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySavedKeys, skerry_saved_keys, SKERRY, SAVED_KEYS, AdwExpanderRow)
