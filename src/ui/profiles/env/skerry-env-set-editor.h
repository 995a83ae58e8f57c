#pragma once

#include "profiles/env/skerry-env-set.h"

#include <adwaita.h>

/* Lists and edits the variables and files of a profile, a project or a sandbox, in a draft that its owner saves.
 * Signal "changed": the user changed the draft. */
#define SKERRY_TYPE_ENV_SET_EDITOR (skerry_env_set_editor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvSetEditor, skerry_env_set_editor, SKERRY, ENV_SET_EDITOR, GtkBox)

void skerry_env_set_editor_set_env_set (SkerryEnvSetEditor *self, SkerryEnvSet *env_set, gboolean editable);
SkerryEnvSet *skerry_env_set_editor_get_env_set (SkerryEnvSetEditor *self);
/* Where no file may go, or NULL. */
void skerry_env_set_editor_set_persistent_path (SkerryEnvSetEditor *self, const char *path);
