#pragma once

#include "gateway/guard/skerry-guard.h"

/* Keeps a guard's visits and questions in the store, so that the next Skerry has them. The log lives as long as its
 * guard, on the main thread. */

/* Gives a new @guard what was stored under @scope. @owner_kind is as for skerry_saver_new(). */
void skerry_guard_log_keep (SkerryGuard *guard, SkerryStore *store, const char *scope, const char *owner_kind);
/* Deletes what is stored, for good. */
void skerry_guard_log_erase (SkerryGuard *guard);
