#pragma once

#include "sandboxes/skerry-sandbox-operation.h"

/* These block. The first finds the key of each account in the job's spec that came without one: the sandbox's own, else
 * the saved one. The second makes those keys the sandbox's, and the third drops the ones of @old that it lost. */
gboolean skerry_keys_gather (SkerrySandboxOperation *job, GError **error);
gboolean skerry_keys_assign (SkerrySandboxOperation *job, GError **error);
void skerry_keys_drop_unused (SkerrySandboxOperation *job, const SkerrySpec *old);
