#pragma once

/* What an operation asks of a sandbox's model providers, on its worker thread. A server that does not answer stops
 * nothing, since it may well be started later. */

#include "base/skerry-progress.h"
#include "sandboxes/operations/skerry-sandbox-keys.h"
#include "sandboxes/spec/skerry-record.h"

/* Blocks. Adds a missing "/v1" to the addresses that are not in @old, which may be NULL, and chooses a model for a
 * local server that names none. Keys go by address, so call it before skerry_sandbox_keys_gather(). */
gboolean skerry_sandbox_models_complete (const SkerrySandboxKeys *keys, SkerrySpec *spec, const SkerrySpec *old,
                                         GError **error);

/* Blocks. Asks how the models of @spec are run, for new containers that the user asked for. It gives a list of
 * SkerryServedModel, with what @old knew where there is no answer. */
GPtrArray *skerry_sandbox_models_ask (const SkerrySandboxKeys *keys, const SkerrySpec *spec, const SkerryRecord *old,
                                      SkerryProgress *progress);
/* Blocks. The same for a start, which should not wait: it only asks the user's own servers, and neither unlocks the
 * keyring nor has a model loaded unless the last answer called for a warning. */
GPtrArray *skerry_sandbox_models_ask_again (const SkerrySandboxKeys *keys, const SkerryRecord *record);
