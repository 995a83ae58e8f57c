#pragma once

#include "profiles/skerry-profile-snapshot.h"

/* The text that tells a model about a profile: the user's instruction, then facts that Skerry adds. */

#define SKERRY_INSTRUCTION_MAX_SIZE (32 * 1024)

/* What Reset to Default brings back. */
const char *skerry_instruction_get_default (void);
/* The General instruction tidied, or NULL and SKERRY_ERROR_INVALID or SKERRY_ERROR_TOO_LARGE. */
char *skerry_instruction_check_general (const char *text, GError **error);

/* Exactly what the model receives, with today's date filled in. The first is the description of the tool run_ID, and
 * says where commands run. The second goes before what an agent sandbox says about itself. */
char *skerry_instruction_for_tool (const SkerryProfileSnapshot *profile);
char *skerry_instruction_for_agent (const SkerryProfileSnapshot *profile);
