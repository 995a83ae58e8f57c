#pragma once

#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* Secrets whose owner is gone. A locked keyring must not hold up a deletion, nor keep them for ever. */

/* Blocks. Forgets all of @owner's secrets now, or else at the next such call or start. Fails only for the store. */
gboolean skerry_stale_keys_add (SkerryKeyring *keyring, SkerryStore *store, const char *owner, GError **error);
/* Tries again, on a thread, if any are left. */
void skerry_stale_keys_sweep_soon (SkerryKeyring *keyring, SkerryStore *store);
