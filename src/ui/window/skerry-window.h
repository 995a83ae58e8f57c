#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <adwaita.h>

/* The sidebar, and beside it the home page, a wizard, a sandbox, or a page such as the profiles. Each side has a header
 * bar of its own. */
#define SKERRY_TYPE_WINDOW (skerry_window_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWindow, skerry_window, SKERRY, WINDOW, AdwApplicationWindow)

/* An empty @tab keeps the present one. */
void skerry_window_show_sandbox (SkerryWindow *self, SkerrySandbox *sandbox, const char *tab);
/* "profiles", "jobs", "servers", "history" or "usage" */
void skerry_window_show_page (SkerryWindow *self, const char *name);
/* Shows the changes in the journal @id: on its sandbox's tab, or else on the History page. */
void skerry_window_show_changes (SkerryWindow *self, const char *id);
void skerry_window_show_job (SkerryWindow *self, const char *id);
/* Whether it is the active window, and shows the sandbox of the journal @id, or the History page if there is none. */
gboolean skerry_window_is_showing_journal (SkerryWindow *self, const char *id);
/* Shows the sandbox whose project holds @folder, or else the wizard for it. */
void skerry_window_open_folder (SkerryWindow *self, GFile *folder);
/* Dismisses every wizard, which cancels its build. */
void skerry_window_cancel_drafts (SkerryWindow *self);
