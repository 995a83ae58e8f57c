#pragma once

#include <adwaita.h>

#include "sandboxes/skerry-sandbox.h"

/* The form that makes or edits one sandbox, and then shows its build. It has its own steps and buttons, but no header
 * bar. Use a new one each time; it goes on working while hidden, and disposing of it cancels its build.
 *
 * Properties: "sandbox" (set it to edit that one), "title", and "busy" (a build is under way).
 * Signal "finished" (SkerrySandbox, or NULL when dismissed, which asks first if anything was entered).
 * gtk_widget_grab_focus() goes to the step's first field. */
#define SKERRY_TYPE_WIZARD (skerry_wizard_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWizard, skerry_wizard, SKERRY, WIZARD, AdwBin)

GtkWidget *skerry_wizard_new (void);

SkerrySandbox *skerry_wizard_get_sandbox (SkerryWizard *self);
const char *skerry_wizard_get_title (SkerryWizard *self);
/* The name of the new sandbox while it is being built, else NULL. */
const char *skerry_wizard_get_new_name (SkerryWizard *self);
gboolean skerry_wizard_get_busy (SkerryWizard *self);

/* Goes to the first step with @path as the project folder. Does nothing while busy. */
void skerry_wizard_set_folder (SkerryWizard *self, const char *path);
/* With "sandbox" set: adds the Debian packages in @name, as typed, and goes straight to the build. A bad name is shown
 * at its field instead. */
void skerry_wizard_install_package (SkerryWizard *self, const char *name);
/* Likewise with a dev container that the user has reviewed, in place of the sandbox's own. */
void skerry_wizard_apply_devcontainer (SkerryWizard *self, const SkerryDevcontainer *devcontainer);
