#pragma once

#include "sandboxes/spec/skerry-spec.h"
#include "store/skerry-keyring.h"

typedef enum
{
  SKERRY_KEYS_IN_KEYRING,
  SKERRY_KEYS_UNTIL_QUIT, /* For when the first failed with SKERRY_ERROR_KEYRING. */
} SkerryKeyStorage;

/* The API keys of one sandbox, for one operation on a worker thread. Everything here is borrowed. */
typedef struct
{
  SkerryKeyring *keyring;
  const char *sandbox_id;
  SkerryKeyStorage storage;
  GCancellable *cancellable;
} SkerrySandboxKeys;

/* Blocks. Finds the key of each account in @spec that came without one: the sandbox's own, else the saved one. @old is
 * the sandbox's spec so far, or NULL for a new one. */
gboolean skerry_sandbox_keys_gather (const SkerrySandboxKeys *self, SkerrySpec *spec, const SkerrySpec *old,
                                     GError **error);
/* Blocks. Makes the keys in @spec the sandbox's. */
gboolean skerry_sandbox_keys_assign (const SkerrySandboxKeys *self, const SkerrySpec *spec, GError **error);
/* Blocks. Forgets the keys of the accounts that only @old has. */
void skerry_sandbox_keys_drop_unused (const SkerrySandboxKeys *self, const SkerrySpec *spec, const SkerrySpec *old);
