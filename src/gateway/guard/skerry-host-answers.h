#pragma once

#include "gateway/guard/skerry-guard.h"

/* The answer that an action's target names: "once", "here", "everywhere" or "deny". Anything else dismisses. */
SkerryHostAnswer skerry_host_answer_from_string (const char *name);
