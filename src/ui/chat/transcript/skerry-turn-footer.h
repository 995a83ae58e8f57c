#pragma once

#include <adwaita.h>

#include "sandboxes/skerry-sandbox.h"

/* The line under a turn's last message: when it ended, how long it took, what it cost and which files it changed, and
 * below that the undos that followed it. It follows the sandbox's log of turns, and is hidden and empty for as long as
 * no turn ends with its message, so every message may have one. */
#define SKERRY_TYPE_TURN_FOOTER (skerry_turn_footer_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnFooter, skerry_turn_footer, SKERRY, TURN_FOOTER, AdwBin)

GtkWidget *skerry_turn_footer_new (SkerrySandbox *sandbox, const char *session_id, const char *message_id);
