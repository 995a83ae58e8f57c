#pragma once

#include "sandboxes/spec/skerry-record.h"

/* A container's label has the record that it was made with, and cannot be changed. An edit that keeps the container is
 * therefore also noted in a file, so that a sandbox which is recovered from its label still hides what the user hid. */

/* Blocks. */
gboolean skerry_label_update_save (const SkerryRecord *record, GError **error);
/* Blocks. Gives a @record from a label the rules that were saved for its generation, if any. */
void skerry_label_update_apply (SkerryRecord *record);
