#pragma once

#include "profiles/supplies/skerry-supplies.h"

#include <adwaita.h>

/* Lists and edits the variables and files of a profile, a project or a sandbox, in a draft that its owner saves.
 * Signal "changed": the user changed the draft. */
#define SKERRY_TYPE_SUPPLIES_EDITOR (skerry_supplies_editor_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySuppliesEditor, skerry_supplies_editor, SKERRY, SUPPLIES_EDITOR, GtkBox)

void skerry_supplies_editor_set_supplies (SkerrySuppliesEditor *self, SkerrySupplies *supplies, gboolean editable);
SkerrySupplies *skerry_supplies_editor_get_supplies (SkerrySuppliesEditor *self);
/* Where no file may go, or NULL. */
void skerry_supplies_editor_set_persistent_path (SkerrySuppliesEditor *self, const char *path);

/* For its form. */
gboolean skerry_supplies_editor_put (SkerrySuppliesEditor *self, SkerrySupplyEdit *edit, GError **error);
