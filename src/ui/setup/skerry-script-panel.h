#pragma once

#include <adwaita.h>

#include "sandboxes/setup/skerry-setup.h"

/* The log and outcome of the set-up or the check of its "sandbox", below the tabs. It is hidden until it is asked for.
 * It also opens by itself while set-up runs or when that fails, and then closes by itself once set-up has passed. */
#define SKERRY_TYPE_SCRIPT_PANEL (skerry_script_panel_get_type ())
G_DECLARE_FINAL_TYPE (SkerryScriptPanel, skerry_script_panel, SKERRY, SCRIPT_PANEL, AdwBin)

void skerry_script_panel_open (SkerryScriptPanel *self, SkerryScriptKind kind);
/* Opens it too. */
void skerry_script_panel_run (SkerryScriptPanel *self, SkerryScriptKind kind);
