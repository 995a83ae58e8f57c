#pragma once

#include "sandboxes/changes/skerry-changes.h"

/* Tells the user of each checkpoint that fails, for as long as @application lives. */
void skerry_notify_of_failed_checkpoints (GApplication *application, SkerryChanges *changes);
