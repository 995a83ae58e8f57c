#pragma once

#include <adwaita.h>

/* One sandbox: its header bar, banners and tabs. Property "sandbox". Signal "edit-requested" (SkerrySandbox, and the
 * packages to install or NULL). Signal "devcontainer-accepted" (SkerrySandbox, SkerryDevcontainer *). */
#define SKERRY_TYPE_DETAIL (skerry_detail_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDetail, skerry_detail, SKERRY, DETAIL, AdwBin)

/* Reads the chats again, and has the visible tab do so too if it has the action "tab.refresh". */
void skerry_detail_refresh (SkerryDetail *self);
/* Shows the tab of that name, now or when the sandbox has it. An unknown name does nothing. */
void skerry_detail_show_tab (SkerryDetail *self, const char *name);
