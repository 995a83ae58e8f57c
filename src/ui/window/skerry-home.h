#pragma once

#include <adwaita.h>

/* What the window shows when nothing is selected: the inbox, a welcome, or what to do about the engine. */
#define SKERRY_TYPE_HOME (skerry_home_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHome, skerry_home, SKERRY, HOME, AdwBin)

/* What is wrong with the engine, as a title, or NULL. */
const char *skerry_home_get_engine_problem (void);
