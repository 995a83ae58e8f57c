#pragma once

#include <adwaita.h>

/* A place for the window's one SkerryAskQueue, which moves to the best slot on screen: one "in-chat", else one with a
 * "sandbox", else any. So there are never two, and what the user has entered follows from tab to tab. A slot takes no
 * room while it shows nothing. Put it below the widget that gives way to it, which must expand vertically.
 *
 * Signal "devcontainer-accepted", from every slot: see SkerryDevcontainerAsk. */
#define SKERRY_TYPE_ASK_SLOT (skerry_ask_slot_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAskSlot, skerry_ask_slot, SKERRY, ASK_SLOT, AdwBin)
