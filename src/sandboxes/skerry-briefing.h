#pragma once

#include "sandboxes/skerry-record.h"

G_BEGIN_DECLS

/* What the agent is told about its sandbox. */
GBytes *skerry_briefing_new (const SkerryRecord *record);

G_END_DECLS
