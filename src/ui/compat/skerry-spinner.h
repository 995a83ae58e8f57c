#pragma once

#include <adwaita.h>

/* Spins whenever it is on screen. It is 16 pixels wide unless given a size request. */
#define SKERRY_TYPE_SPINNER (skerry_spinner_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySpinner, skerry_spinner, SKERRY, SPINNER, AdwBin)
