#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "ui/asks/skerry-ask.h"

/* Says when a sandbox's project has another dev container than the one accepted, and shows that for review.
 * Signal "accepted" (SkerrySandbox, SkerryDevcontainer *): the user wants it rebuilt with that. */
#define SKERRY_TYPE_DEVCONTAINER_ASK (skerry_devcontainer_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDevcontainerAsk, skerry_devcontainer_ask, SKERRY, DEVCONTAINER_ASK, SkerryAsk)

/* It looks at the project again whenever the user comes back to @window. */
SkerryAsk *skerry_devcontainer_ask_new (SkerrySandbox *sandbox, GtkWindow *window);
