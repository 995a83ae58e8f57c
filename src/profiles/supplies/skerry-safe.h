#pragma once

#include "profiles/supplies/skerry-supplies-private.h"
#include "store/skerry-keyring.h"
#include "store/skerry-store.h"

/* The kinds of record that have "variables" and "files". */
#define SKERRY_RECORD_PROFILE "profile"
#define SKERRY_RECORD_SUPPLIES "supplies"

/* Sensitive values in the keyring. An item is never overwritten: a new value gets a new key, and the old one stays
 * until no record and no holder names it. So one write to the store switches to a new value, or a crash does not.
 *
 * Everything here blocks. All but opening and recalling change records, and need the caller's lock. */
typedef struct
{
  SkerryStore *store;
  SkerryKeyring *keyring;
} SkerrySafe;

/* Moves the new secrets of @supplies to the keyring. One that equals its namesake in @before keeps that key. */
gboolean skerry_safe_deposit (const SkerrySafe *self, SkerrySupplies *supplies, SkerrySupplies *before, GError **error);
/* Deletes the secrets that nothing names any more. What the keyring refuses now is tried again next time. */
void skerry_safe_sweep (const SkerrySafe *self);

SkerryProvisions *skerry_safe_open (const SkerrySafe *self, SkerrySupplies *supplies, GCancellable *cancellable,
                                    GError **error);

gboolean skerry_safe_hold (const SkerrySafe *self, const char *holder, SkerrySupplies *supplies, GError **error);
SkerrySecrets *skerry_safe_recall (const SkerrySafe *self, const char *holder, GCancellable *cancellable,
                                   GError **error);
void skerry_safe_release (const SkerrySafe *self, const char *holder);
