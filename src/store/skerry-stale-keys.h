#pragma once

#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* Removes the API keys of deleted sandboxes from the keyring. A locked keyring must not hold up a deletion, so what
 * cannot be removed at once is noted in the store and tried again later. Only such a note leads to a removal: a sandbox
 * that is merely missing from the store keeps its keys. */

/* Blocks. Removes all secrets of the sandbox @owner now, or else at the next such call or start. Fails only if the
 * store does. */
gboolean skerry_stale_keys_add (SkerryKeyring *keyring, SkerryStore *store, const char *owner, GError **error);
/* Tries again, on a worker, if any are left. */
void skerry_stale_keys_sweep_soon (SkerryKeyring *keyring, SkerryStore *store);
