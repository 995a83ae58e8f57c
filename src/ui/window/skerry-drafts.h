#pragma once

#include "ui/wizard/skerry-wizard.h"

/* The open wizards, each a page of a stack until it finishes, so that a form or a build outlasts a look elsewhere.
 * Signal "finished" (SkerryWizard, SkerrySandbox or NULL), just before the wizard goes. */
#define SKERRY_TYPE_DRAFTS (skerry_drafts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDrafts, skerry_drafts, SKERRY, DRAFTS, GObject)

SkerryDrafts *skerry_drafts_new (GtkStack *stack);
/* Of SkerryWizard. */
GListModel *skerry_drafts_get_model (SkerryDrafts *self);

/* Each gives the open wizard that suits, or else a new one. */
SkerryWizard *skerry_drafts_open_new (SkerryDrafts *self);
SkerryWizard *skerry_drafts_open_folder (SkerryDrafts *self, const char *path);
SkerryWizard *skerry_drafts_open_edit (SkerryDrafts *self, SkerrySandbox *sandbox);
/* Each is always a new one, which leaves an edit under way as it is. */
SkerryWizard *skerry_drafts_install_package (SkerryDrafts *self, SkerrySandbox *sandbox, const char *packages);
SkerryWizard *skerry_drafts_apply_devcontainer (SkerryDrafts *self, SkerrySandbox *sandbox,
                                                const SkerryDevcontainer *devcontainer);

/* Dismisses the wizards that edit @sandbox, or all for NULL, and cancels their builds. */
void skerry_drafts_dismiss (SkerryDrafts *self, SkerrySandbox *sandbox);
