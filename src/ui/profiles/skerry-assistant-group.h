#pragma once

#include <adwaita.h>

/* The snippet to paste into an assistant's configuration. */
#define SKERRY_TYPE_ASSISTANT_GROUP (skerry_assistant_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAssistantGroup, skerry_assistant_group, SKERRY, ASSISTANT_GROUP, AdwPreferencesGroup)
