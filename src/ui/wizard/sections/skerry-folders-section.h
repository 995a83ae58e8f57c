#pragma once

#include "ui/wizard/skerry-section.h"

/* The folders that are shared, left out or copied whatever their size. It asks about those that the survey finds too
 * large, and does not let the form go on without an answer. */
#define SKERRY_TYPE_FOLDERS_SECTION (skerry_folders_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryFoldersSection, skerry_folders_section, SKERRY, FOLDERS_SECTION, SkerrySection)
