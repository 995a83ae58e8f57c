#pragma once

#include <adwaita.h>

/* One sandbox: its action bar, banners and tabs. Property "sandbox". Signal "edit-requested" (SkerrySandbox, and the
 * packages to install or NULL). Signal "devcontainer-accepted" (SkerrySandbox, SkerryDevcontainer *). */
#define SKERRY_TYPE_DETAIL (skerry_detail_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDetail, skerry_detail, SKERRY, DETAIL, AdwBin)

/* For a switcher. */
AdwViewStack *skerry_detail_get_tabs (SkerryDetail *self);
/* Shows the tab of that name, now or when the sandbox has it. An unknown name does nothing. */
void skerry_detail_show_tab (SkerryDetail *self, const char *name);
