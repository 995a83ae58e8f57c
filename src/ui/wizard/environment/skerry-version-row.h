#pragma once

#include "environment/skerry-catalog.h"
#include "environment/skerry-environment.h"
#include "ui/common/rows/skerry-control-row.h"

/* A runtime, tool or service of the catalog that an environment has, with an entry for its version if it takes one.
 * It edits the environment in place. Signals: "changed", for the version, and "removed", once the technology is out of
 * the environment. */
#define SKERRY_TYPE_VERSION_ROW (skerry_version_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryVersionRow, skerry_version_row, SKERRY, VERSION_ROW, SkerryControlRow)

/* @environment must outlive the row's time in its list. */
SkerryVersionRow *skerry_version_row_new (const SkerryTechnology *technology, SkerryEnvironment *environment);
const char *skerry_version_row_get_id (SkerryVersionRow *self);

/* Says that the project's @file asks for @version. */
void skerry_version_row_set_source (SkerryVersionRow *self, const char *file, const char *version);
/* Shows what the installer says of the version as it is typed now: another will be installed, or if @is_missing,
 * none. */
void skerry_version_row_set_answer (SkerryVersionRow *self, const char *message, gboolean is_missing);
/* Shows an error and returns FALSE if the version is wrong or cannot be had. */
gboolean skerry_version_row_check (SkerryVersionRow *self);
