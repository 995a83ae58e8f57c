#pragma once

#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"

/* Blocks. A record for a group that the store lacks, because the database was lost or another program made it. NULL if
 * the group is not this Skerry's to take. */
SkerryRecord *skerry_adoption_recover_record (const SkerryGroup *group, const SkerryRuntimeInfo *info);
