#pragma once

#include "profiles/skerry-profiles.h"
#include "runtime/logs/skerry-logs.h"

/* A filter that keeps the sensitive values of the sandbox @id out of its log. */
SkerryLogFilter *skerry_log_masking_new (SkerryProfiles *profiles, const char *id);
