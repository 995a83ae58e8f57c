#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <adwaita.h>

/* The sidebar, and beside it the home page, a wizard, a sandbox, or the profiles, jobs or servers. */
#define SKERRY_TYPE_WINDOW (skerry_window_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWindow, skerry_window, SKERRY, WINDOW, AdwApplicationWindow)

/* An empty @tab keeps the present one. */
void skerry_window_show_sandbox (SkerryWindow *self, SkerrySandbox *sandbox, const char *tab);
/* "profiles", "jobs" or "servers" */
void skerry_window_show_page (SkerryWindow *self, const char *name);
/* Shows the sandbox whose project holds @folder, or else the wizard for it. */
void skerry_window_open_folder (SkerryWindow *self, GFile *folder);
/* Dismisses every wizard, which cancels its build. */
void skerry_window_cancel_drafts (SkerryWindow *self);
