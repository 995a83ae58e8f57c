#pragma once

#include "workspace/rules/skerry-rules.h"
#include "workspace/sync/skerry-pending.h"

/* The most that a first copy takes without the user's yes, in bytes. */
#define SKERRY_MAX_COPY_SIZE G_GUINT64_CONSTANT (5000000000)

/* Whether the project's side of @differences, an array of SkerryDifference, fits in @free_space and within the limit.
 * Past the limit that is SKERRY_ERROR_TOO_LARGE, and names the largest folder. */
gboolean skerry_room_check (GPtrArray *differences, const SkerryRules *rules, guint64 free_space, GError **error);
